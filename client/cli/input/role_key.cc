#include "client/cli/input/role_key.h"

#include <optional>
#include <utility>

#include "client/cli/input/files.h"
#include "planner/formats/pddl.h"
#include "planner/formats/role_yaml.h"

namespace surefoot::cli {
namespace {

std::optional<v1::Source> ReadNamedFile(const YamlNode& node, const char* what,
                                        const std::string& filename, YamlReader& reader) {
  const std::optional<std::string> path = reader.Text(node, what);
  if (!path) return std::nullopt;
  absl::StatusOr<v1::Source> source = ReadSource(PathBeside(filename, *path));
  if (source.ok()) return *std::move(source);
  reader.Report(node, std::string(source.status().message()),
                "the path starts from the folder of this file");
  return std::nullopt;
}

}  // namespace

LoadedRole ReadRoleKey(const YamlNode& document, const YamlFields& fields,
                       const std::string& filename, YamlReader& reader, Reading& reading) {
  const YamlNode* role = fields["role"];
  const YamlNode* problem = fields["problem"];
  if (role == nullptr) {
    if (document.is_map()) {
      reader.Report(document, "`role` is missing",
                    "give the path of a role file, or the role itself");
    }
    return {};
  }
  std::optional<v1::Source> source;
  if (!role->is_map()) {
    source = ReadNamedFile(*role, "`role`", filename, reader);
    if (!source) return {};
  }
  if (problem != nullptr && source && LooksLikePddl(source->text())) {
    const std::optional<v1::Source> text = ReadNamedFile(*problem, "`problem`", filename, reader);
    return text ? ReadProblem(*source, *text, reading) : LoadedRole();
  }
  if (problem != nullptr) {
    reader.Report(*problem, "`problem` is only for a role that is a PDDL domain");
  }
  if (source) return ReadRoleSource(*source, reading);
  LoadedRole loaded{ReadRole(*role, filename)};
  for (const v1::Diagnostic& mistake : loaded.diagnostics) reader.Report(mistake);
  return loaded;
}

}  // namespace surefoot::cli
