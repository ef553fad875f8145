#include "client/cli/input/file_kind.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "planner/formats/pddl.h"
#include "planner/formats/yaml.h"

namespace surefoot::cli {
namespace {

bool IsPddlProblem(const std::string& text) {
  // The second word outside comments, as in `(define (problem p1)`.
  int words = 0;
  for (const absl::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    const absl::string_view code = absl::StripPrefix(line.substr(0, line.find(';')), "\uFEFF");
    for (const absl::string_view word :
         absl::StrSplit(code, absl::ByAnyChar(" \t()"), absl::SkipEmpty())) {
      if (++words == 2) return absl::EqualsIgnoreCase(word, "problem");
    }
  }
  return false;
}

}  // namespace

FileKind KindOf(const v1::Source& source) {
  if (LooksLikePddl(source.text())) {
    return IsPddlProblem(source.text()) ? FileKind::kProblem : FileKind::kDomain;
  }
  const YamlFile yaml = LoadYaml(source.text(), source.filename());
  if (yaml.documents.empty()) return FileKind::kRole;
  const YamlNode& first = yaml.documents.front();
  if (first.Find("tests") != nullptr) return FileKind::kScenario;
  const bool names_a_role = first.Find("role") != nullptr && first.Find("state") == nullptr;
  return names_a_role ? FileKind::kBindings : FileKind::kRole;
}

}  // namespace surefoot::cli
