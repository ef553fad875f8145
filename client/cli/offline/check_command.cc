#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/input/file_kind.h"
#include "client/cli/input/files.h"
#include "client/cli/offline/commands.h"
#include "client/cli/scenarios/scenario_file.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/words.h"
#include "client/cli/think/bindings.h"
#include "planner/analysis/lint.h"
#include "planner/analysis/reachability.h"

namespace surefoot::cli {
namespace {

void AddFindings(Diagnostics findings, const SourceMap& places, const v1::Source& source,
                 Reading& reading) {
  for (v1::Diagnostic& finding : findings) places.Locate(finding);
  Arrange(findings, source.filename());
  std::ranges::move(findings, std::back_inserter(reading.diagnostics));
}

// A domain may name objects that its problems declare, so it is read alone only if it has none.
struct Domain {
  v1::Source source;
  bool has_problem = false;
};

void FinishDomain(const std::optional<Domain>& domain, Reading& reading) {
  if (domain && !domain->has_problem) ReadRoleSource(domain->source, reading);
}

// `domain` is the last PDDL domain, which is that of the problems after it.
absl::Status CheckFile(const v1::Source& source, std::optional<Domain>& domain, Reading& reading) {
  switch (KindOf(source)) {
    case FileKind::kRole:
      if (const LoadedRole loaded = ReadRoleSource(source, reading); loaded.role) {
        const absl::StatusOr<State> start = StateOf(loaded);
        AddFindings(Lint(*loaded.role, start.ok() ? &*start : nullptr), loaded.places, source,
                    reading);
      }
      break;
    case FileKind::kDomain:  // It has no state or goal to judge it by.
      FinishDomain(domain, reading);
      domain = {source};
      break;
    case FileKind::kProblem:
      if (!domain) {
        return absl::InvalidArgumentError(source.filename() +
                                          " is a PDDL problem; name its domain first");
      }
      domain->has_problem = true;
      if (const LoadedRole loaded = ReadProblem(domain->source, source, reading); loaded.start) {
        AddFindings(FindingsOnGoals(*loaded.start), loaded.places, source, reading);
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
  FinishDomain(domain, reading);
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
