#include "client/cli/scenarios/test_command.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/input/files.h"
#include "client/cli/scenarios/judge.h"
#include "client/cli/scenarios/report_formats.h"
#include "client/cli/scenarios/scenario_file.h"
#include "client/cli/scenarios/simulator.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/interrupt.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/expressions/text.h"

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

// Whether a case says anything of time, or might have to wait.
bool NeedsTheClock(const Case& test) {
  if (test.call == CallKind::kPlan) return false;
  const auto waits = [](const Action& action) {
    return action.within + action.backoff + action.cooldown > absl::ZeroDuration();
  };
  const auto is_slow = [](const Script& script) {
    return std::ranges::any_of(script.bodies,
                               [](const Body& body) { return body.takes > absl::ZeroDuration(); });
  };
  return test.call == CallKind::kServe || !test.later.empty() || test.expect.status ||
         test.expect.elapsed || std::ranges::any_of(test.bodies, is_slow) ||
         std::ranges::any_of(test.world->role().actions, waits);
}

absl::Status RunAndJudge(const Scenario& scenario, const Case& test, CaseDriver& driver,
                         CaseReport& report) {
  if (test.call == CallKind::kPlan) {
    SUREFOOT_ASSIGN_OR_RETURN(const v1::Plan plan, driver.Plan(scenario, test));
    JudgePlan(test, plan, report);
  } else {
    SUREFOOT_ASSIGN_OR_RETURN(const RunRecord run, driver.Run(scenario, test));
    JudgeRun(test, run, report);
  }
  return absl::OkStatus();
}

// The error is for trouble that every other case would meet too, such as a missing server.
absl::StatusOr<CaseReport> RunCase(const Scenario& scenario, const Case& test, CaseDriver& driver) {
  CaseReport report;
  report.set_filename(Printable(scenario.filename));
  report.set_line(test.line);
  report.set_role(scenario.role.name());
  report.set_name(test.name);
  const absl::Time start = absl::Now();
  absl::Status status = RunAndJudge(scenario, test, driver, report);
  if (absl::IsUnavailable(status) || absl::IsUnauthenticated(status) ||
      absl::IsPermissionDenied(status)) {
    return status;
  }
  if (!status.ok()) report.set_error(std::string(status.message()));
  report.set_passed(status.ok() && report.error().empty() && report.mismatches().empty());
  WriteDuration(absl::Now() - start, *report.mutable_duration());
  return report;
}

absl::StatusOr<TestReport> RunScenarios(const std::vector<Scenario>& scenarios,
                                        const Invocation& invocation, CaseDriver* server) {
  CatchInterrupts();
  Simulator simulator;
  TestReport total;
  for (const Scenario& scenario : scenarios) {
    for (const Case& test : scenario.cases) {
      CaseDriver& driver = server == nullptr || NeedsTheClock(test) ? simulator : *server;
      absl::StatusOr<CaseReport> report = RunCase(scenario, test, driver);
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

Outcome RunTests(const Invocation& invocation, CaseDriver* server) {
  const absl::StatusOr<std::vector<Scenario>> scenarios = LoadScenarios(invocation);
  SUREFOOT_TRY(scenarios.status());
  const absl::StatusOr<TestReport> report = RunScenarios(*scenarios, invocation, server);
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
