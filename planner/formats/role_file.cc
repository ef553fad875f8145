#include "planner/formats/role_file.h"

#include "planner/formats/pddl.h"
#include "planner/formats/role_yaml.h"
#include "planner/formats/yaml.h"

namespace surefoot {

RoleFile ReadRoleFile(std::string_view text, std::string_view filename) {
  if (LooksLikePddl(text)) return ReadPddlDomain(text, filename);
  const YamlFile yaml = LoadYaml(text, filename);
  RoleFile file;
  if (!yaml.documents.empty()) {
    file = ReadRole(yaml.documents.front(), filename);
  } else if (yaml.diagnostics.empty()) {
    file.diagnostics.push_back(
        ErrorAt({}, "the file is empty", "a role has a `name`, `state`, `goals` and `actions`"));
  }
  if (yaml.documents.size() > 1) {
    file.diagnostics.push_back(ErrorAt(yaml.documents[1].place, "a second document begins here",
                                       "put each role in a file of its own"));
  }
  file.diagnostics.insert(file.diagnostics.end(), yaml.diagnostics.begin(), yaml.diagnostics.end());
  Arrange(file.diagnostics, filename);
  if (!file.diagnostics.empty()) file.role = nullptr;
  return file;
}

}  // namespace surefoot
