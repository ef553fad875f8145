#include "client/cli/scenarios/test_command.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/input/files.h"
#include "client/cli/remote/connection.h"
#include "client/cli/scenarios/case_runner.h"
#include "client/cli/scenarios/report_formats.h"
#include "client/cli/scenarios/scenario_file.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/interrupt.h"
#include "client/cli/terminal/stop_on_interrupt.h"
#include "planner/base/error.h"

namespace surefoot::cli {
namespace {

absl::StatusOr<std::vector<std::string>> ScenarioFilesIn(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> files;
  for (std::filesystem::recursive_directory_iterator entry(path, error);
       !error && entry != end(entry); entry.increment(error)) {
    const std::string name = entry->path().string();
    for (const char* ending : {".test.yaml", ".test.yml", ".test.json"}) {
      if (absl::EndsWithIgnoreCase(name, ending)) files.push_back(name);
    }
  }
  if (error) return absl::InvalidArgumentError("cannot search " + path + ": " + error.message());
  if (files.empty()) return absl::InvalidArgumentError("there is no *.test.yaml in " + path);
  std::ranges::sort(files);
  return files;
}

// Reads every file before any case runs, so that all mistakes are shown together.
absl::StatusOr<std::vector<Scenario>> LoadScenarios(const Invocation& invocation) {
  std::vector<Scenario> scenarios;
  Reading reading;
  for (const std::string& path : invocation.files) {
    const absl::StatusOr<std::vector<std::string>> files = ScenarioFilesIn(path);
    SUREFOOT_TRY(files.status());
    for (const std::string& file : *files) {
      const absl::StatusOr<v1::Source> source = ReadSource(file);
      SUREFOOT_TRY(source.status());
      std::ranges::move(ReadScenarioFile(*source, reading), std::back_inserter(scenarios));
    }
  }
  SUREFOOT_TRY(RefuseMistakes(reading, invocation.json));

  for (Scenario& scenario : scenarios) {
    std::erase_if(scenario.cases, [&](const Case& test) {
      return !absl::StrContains(scenario.role.name() + ": " + test.name, invocation.filter);
    });
  }
  std::erase_if(scenarios, [](const Scenario& scenario) { return scenario.cases.empty(); });
  if (scenarios.empty()) {
    return absl::InvalidArgumentError("no case's role or name contains `" + invocation.filter +
                                      "`");
  }
  return scenarios;
}

absl::StatusOr<TestReport> RunScenarios(const std::vector<Scenario>& scenarios,
                                        const Invocation& invocation, const Client& client) {
  const StopOnInterrupt stop;
  TestReport total;
  for (const Scenario& scenario : scenarios) {
    CaseRunner runner(scenario, client, stop.token());
    for (const Case& test : scenario.cases) {
      absl::StatusOr<CaseReport> report = runner.Run(test);
      if (Interrupted()) return total;
      SUREFOOT_TRY(report.status());
      if (!invocation.json && (invocation.verbose || !report->passed())) PrintCase(*report);
      Out().Flush();
      total.set_passed(total.passed() + (report->passed() ? 1 : 0));
      total.set_failed(total.failed() + (report->passed() ? 0 : 1));
      *total.add_cases() = *std::move(report);
    }
  }
  return total;
}

}  // namespace

Outcome RunTests(const Invocation& invocation) {
  const absl::StatusOr<std::vector<Scenario>> scenarios = LoadScenarios(invocation);
  SUREFOOT_TRY(scenarios.status());
  // SUREFOOT_SERVER may well name a production server, so it takes the flag to test there.
  ServerFlags server = invocation.server;
  if (server.address.empty()) server.store = ":memory:";
  const absl::StatusOr<Connection> connection = Connect(server);
  SUREFOOT_TRY(connection.status());
  const absl::StatusOr<TestReport> report =
      RunScenarios(*scenarios, invocation, connection->client);
  SUREFOOT_TRY(report.status());

  if (invocation.json) {
    Out().Json(*report);
  } else {
    Out().Line({{absl::StrCat(report->passed(), " passed, ", report->failed(), " failed"),
                 report->failed() == 0 ? Style::kGood : Style::kBad},
                Interrupted() ? ", interrupted" : ""});
  }
  if (Interrupted()) return Exit::kInterrupted;
  if (!invocation.junit_file.empty()) {
    SUREFOOT_TRY(WriteFile(invocation.junit_file, ToJUnit(*report)));
  }
  return report->failed() == 0 ? Exit::kFine : Exit::kUnmet;
}

}  // namespace surefoot::cli
