#include "client/cli/scenarios/judge.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/terminal/words.h"
#include "planner/semantics/messages.h"

namespace surefoot::cli {
namespace {

constexpr size_t kMostRowsShown = 100;

// So that a third meets an expected 0.333333333333.
bool NearlyEqual(double a, double b) {
  return std::abs(a - b) <= 1e-12 * std::max(std::abs(a), std::abs(b));
}

bool Meets(const Value& actual, const Value& expected) {
  const auto is_double = [](const Value& value) {
    return value.known() && value.type() == Type::kDouble;
  };
  if (is_double(actual) && is_double(expected)) {
    return NearlyEqual(actual.as_double(), expected.as_double());
  }
  return actual == expected;
}

std::string Shown(const std::string& text) { return text; }
std::string Shown(bool truth) { return truth ? "true" : "false"; }
std::string Shown(v1::StepStatus status) { return ShortName(status); }
std::string Shown(v1::StatusCode status) { return ShortName(status); }
std::string Shown(v1::Verdict verdict) { return ShortName(verdict); }
std::string Shown(v1::Failure failure) {
  return failure == v1::FAILURE_UNSPECIFIED ? "no failure" : ShortName(failure);
}

template <typename T>
std::string Joined(const std::vector<T>& items, const char* separator) {
  return absl::StrJoin(items, separator,
                       [](std::string* out, const T& item) { *out += Shown(item); });
}

template <typename T>
std::string Shown(const std::vector<T>& items) {
  return "[" + Joined(items, ", ") + "]";
}

void AddMismatch(const std::string& key, const std::string& expected, const std::string& actual,
                 CaseReport& report) {
  Mismatch& mismatch = *report.add_mismatches();
  mismatch.set_key(key);
  mismatch.set_expected(expected);
  mismatch.set_actual(actual);
}

template <typename T>
void Compare(const char* key, const std::optional<T>& expected, const T& actual,
             CaseReport& report) {
  if (expected && *expected != actual) AddMismatch(key, Shown(*expected), Shown(actual), report);
}

void CompareElapsed(const std::optional<TimeRange>& expected, absl::Duration actual,
                    CaseReport& report) {
  if (!expected || (expected->least <= actual && actual <= expected->most)) return;
  std::string wanted = absl::FormatDuration(expected->least);
  if (expected->most != expected->least) wanted += " to " + absl::FormatDuration(expected->most);
  AddMismatch("elapsed", wanted, absl::FormatDuration(actual), report);
}

void CompareState(const Case& test, const State& actual, CaseReport& report) {
  for (const auto& [slot, expected] : test.expect.state) {
    if (Meets(actual.Get(slot), expected)) continue;
    AddMismatch("state." + test.world->SlotName(slot), ToString(expected),
                ToString(actual.Get(slot)), report);
  }
}

void CompareVerdicts(const Case& test, const v1::Plan& plan, CaseReport& report) {
  for (const auto& [name, allowed] : test.expect.goals) {
    v1::Verdict actual = v1::VERDICT_UNSPECIFIED;
    for (const v1::GoalVerdict& goal : plan.goals()) {
      if (goal.name() == name) actual = goal.verdict();
    }
    if (std::ranges::count(allowed, actual) > 0) continue;
    AddMismatch("goals." + name, Joined(allowed, " or "), Shown(actual), report);
  }
}

// The state with `reports` laid over the initial one, in order.
absl::StatusOr<State> StateAfter(const Case& test, const std::vector<const StateMap*>& reports) {
  State state(test.world);
  for (const StateMap* report : reports) {
    const absl::StatusOr<Changes> changes = ReadReport(*report, *test.world);
    if (!changes.ok()) return changes.status();
    state.Apply(*changes);
  }
  return state;
}

void CompareStateAfter(const Case& test, const std::vector<const StateMap*>& reports,
                       CaseReport& report) {
  const absl::StatusOr<State> state = StateAfter(test, reports);
  if (state.ok()) {
    CompareState(test, *state, report);
  } else {
    report.set_error(std::string(state.status().message()));
  }
}

}  // namespace

void JudgePlan(const Case& test, const v1::Plan& plan, CaseReport& report) {
  std::vector<std::string> steps;
  std::vector<const StateMap*> reports = {&test.situation.state()};
  for (const v1::Step& step : plan.steps()) {
    steps.push_back(StepName(step));
    reports.push_back(&step.predicted());
  }
  Compare("steps", test.expect.steps, steps, report);
  if (test.expect.cost && !NearlyEqual(*test.expect.cost, plan.cost())) {
    AddMismatch("cost", NumberText(*test.expect.cost), NumberText(plan.cost()), report);
  }
  Compare("optimal", test.expect.optimal, plan.optimal(), report);
  CompareVerdicts(test, plan, report);
  CompareStateAfter(test, reports, report);
  if (report.mismatches().empty()) return;
  for (const v1::GoalVerdict& goal : plan.goals()) {
    report.add_details(absl::StrCat("goal ", goal.name(), " is ", Shown(goal.verdict()), ": ",
                                    goal.explanation()));
  }
}

void JudgeRun(const Case& test, const RunRecord& run, CaseReport& report) {
  std::vector<std::string> executed;
  std::vector<v1::StepStatus> rows;
  for (const v1::StepResult& row : run.rows) {
    if (row.status() == v1::STEP_STATUS_EXECUTED) executed.push_back(StepName(row));
    rows.push_back(row.status());
  }
  Compare("steps", test.expect.steps, executed, report);
  Compare("rows", test.expect.rows, rows, report);
  Compare("success", test.expect.success, run.result.success(), report);
  Compare("failure", test.expect.failure, run.result.failure(), report);
  Compare("status", test.expect.status, run.status.code(), report);
  CompareElapsed(test.expect.elapsed, run.elapsed, report);
  CompareStateAfter(test, {&run.result.state()}, report);
  if (report.mismatches().empty()) return;
  for (size_t i = 0; i < std::min(run.rows.size(), kMostRowsShown); ++i) {
    const v1::StepResult& row = run.rows[i];
    const bool is_timed = run.elapsed > absl::ZeroDuration();
    report.add_details(absl::StrCat("step ", i + 1,
                                    is_timed ? " at " + DurationText(run.row_times[i]) : "", ", ",
                                    StepName(row), ": ", Shown(row.status()),
                                    row.message().empty() ? "" : ": ", row.message()));
  }
  if (run.rows.size() > kMostRowsShown) {
    report.add_details(absl::StrCat("and ", run.rows.size() - kMostRowsShown, " more steps"));
  }
  if (test.call == CallKind::kServe || test.expect.status) {
    report.add_details(absl::StrCat("it is ", Shown(run.status.code()), ": ", run.status.reason()));
  } else if (!run.result.message().empty()) {
    const bool waits = run.result.failure() == v1::FAILURE_WAITING;
    report.add_details((waits ? "the run ended: " : "the run failed: ") + run.result.message());
  }
}

}  // namespace surefoot::cli
