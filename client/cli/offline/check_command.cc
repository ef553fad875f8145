#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/input/files.h"
#include "client/cli/offline/commands.h"
#include "client/cli/offline/findings.h"
#include "client/cli/scenarios/scenario_file.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/words.h"
#include "client/cli/think/bindings.h"
#include "planner/formats/pddl.h"
#include "planner/formats/yaml.h"
#include "planner/runs/error.h"

namespace surefoot::cli {
namespace {

enum class FileKind : uint8_t { kRole, kProblem, kScenario, kBindings };

// Goes by the content, so that `check *.yaml` suits a folder that has every kind.
FileKind KindOf(const v1::Source& source) {
  if (LooksLikePddl(source.text())) {
    return IsPddlProblem(source) ? FileKind::kProblem : FileKind::kRole;
  }
  const YamlFile yaml = LoadYaml(source.text(), source.filename());
  if (yaml.documents.empty()) return FileKind::kRole;
  const YamlNode& first = yaml.documents.front();
  if (first.Find("tests") != nullptr) return FileKind::kScenario;
  const bool names_a_role = first.Find("role") != nullptr && first.Find("state") == nullptr;
  return names_a_role ? FileKind::kBindings : FileKind::kRole;
}

void AddFindings(Diagnostics findings, const SourceMap& places, const v1::Source& source,
                 Reading& reading) {
  for (v1::Diagnostic& finding : findings) places.Locate(finding);
  Arrange(findings, source.filename());
  std::ranges::move(findings, std::back_inserter(reading.diagnostics));
}

struct Domain {
  v1::Source source;
  bool valid = false;
};

// `domain` is the last PDDL domain, which is that of the problems after it.
absl::Status CheckFile(const v1::Source& source, std::optional<Domain>& domain, Reading& reading) {
  switch (KindOf(source)) {
    case FileKind::kRole: {
      const Model model = ReadModel(source, reading);
      if (LooksLikePddl(source.text())) {
        domain = {source, model.role != nullptr};  // It has no state or goal to judge it by.
      } else if (model.role) {
        AddFindings(FindingsOn(model), model.places, source, reading);
      }
      break;
    }
    case FileKind::kProblem:
      if (!domain) {
        return absl::InvalidArgumentError(source.filename() +
                                          " is a PDDL problem; name its domain first");
      }
      if (domain->valid) {
        const Model model = ReadProblem(domain->source, source, reading);
        if (model.start) AddFindings(FindingsOnGoals(*model.start), model.places, source, reading);
      }
      break;
    case FileKind::kScenario:
      ReadScenarioFile(source, reading);
      break;
    case FileKind::kBindings:
      ReadBindingsFile(source, reading);
      break;
  }
  return absl::OkStatus();
}

}  // namespace

Outcome CheckFiles(const Invocation& invocation) {
  Reading reading;
  std::optional<Domain> domain;
  for (const std::string& file : invocation.files) {
    const absl::StatusOr<v1::Source> source = ReadSource(file);
    const absl::Status status = source.ok() ? CheckFile(*source, domain, reading) : source.status();
    if (!status.ok()) reading.diagnostics.push_back(MakeError(std::string(status.message())));
  }
  PrintReading(reading, invocation.json);
  const int errors = reading.CountOf(v1::SEVERITY_ERROR);
  const int warnings = reading.CountOf(v1::SEVERITY_WARNING);
  if (!invocation.json) {
    const Style style = errors > 0 ? Style::kBad : warnings > 0 ? Style::kWarning : Style::kGood;
    (errors > 0 ? Err() : Out())
        .Line({"Checked " + Count(std::ssize(invocation.files), "file") + ": ",
               {Count(errors, "error") + ", " + Count(warnings, "warning"), style}});
  }
  if (errors > 0) return Exit::kBadInput;
  return invocation.strict && warnings > 0 ? Exit::kUnmet : Exit::kFine;
}

}  // namespace surefoot::cli
