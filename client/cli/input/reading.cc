#include "client/cli/input/reading.h"

#include <algorithm>
#include <utility>

#include "client/cli/exit.h"
#include "client/cli/reports.pb.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/diagnostics.h"
#include "planner/expressions/text.h"

namespace surefoot::cli {

void Reading::Add(v1::Source source, const Diagnostics& found) {
  if (std::ranges::count(sources, source.filename(), &v1::Source::filename) == 0) {
    sources.push_back(std::move(source));
  }
  for (const v1::Diagnostic& diagnostic : found) {
    if (said_.insert(diagnostic.SerializeAsString()).second) diagnostics.push_back(diagnostic);
  }
}

int Reading::CountOf(v1::Severity severity) const {
  return static_cast<int>(std::ranges::count(diagnostics, severity, &v1::Diagnostic::severity));
}

void PrintReading(const Reading& reading, bool json) {
  if (!json) return PrintDiagnostics(reading.diagnostics, reading.sources);
  CheckReport report;
  report.set_valid(reading.CountOf(v1::SEVERITY_ERROR) == 0);
  for (const v1::Diagnostic& found : reading.diagnostics) {
    v1::Diagnostic& shown = *report.add_diagnostics() = found;
    // A file's name need not be UTF-8, as JSON must be.
    shown.set_filename(Printable(found.filename()));
    shown.set_message(Printable(found.message()));
  }
  Out().Json(report);
}

absl::Status RefuseMistakes(const Reading& reading, bool json) {
  // People get the messages even when a program gets the report.
  PrintDiagnostics(reading.diagnostics, reading.sources);
  if (reading.CountOf(v1::SEVERITY_ERROR) == 0) return absl::OkStatus();
  if (json) PrintReading(reading, json);
  return MistakesShown();
}

}  // namespace surefoot::cli
