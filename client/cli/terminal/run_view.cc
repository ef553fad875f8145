#include "client/cli/terminal/run_view.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/terminal/plan_view.h"
#include "client/cli/terminal/table.h"
#include "client/cli/terminal/words.h"

namespace surefoot::cli {
namespace {

std::string JoinSteps(const google::protobuf::RepeatedPtrField<v1::Step>& steps) {
  return absl::StrJoin(steps, ", ",
                       [](std::string* out, const v1::Step& step) { *out += StepName(step); });
}

Style StyleOf(v1::StepStatus status) {
  switch (status) {
    case v1::STEP_STATUS_EXECUTED:
      return Style::kGood;
    case v1::STEP_STATUS_PRECONDITION_STALE:
    case v1::STEP_STATUS_ACTION_FAILED:
      return Style::kBad;
    case v1::STEP_STATUS_IN_DOUBT:
      return Style::kWarning;
    default:
      return Style::kAccent;
  }
}

}  // namespace

std::string PlanOutline(const v1::Plan& plan) {
  if (plan.steps().empty()) return "no steps";
  return absl::StrCat(JoinSteps(plan.steps()), " (cost ", NumberText(plan.cost()), ")");
}

Span StatusSpan(const v1::StepResult& step) {
  return {ShortName(step.status()) + (step.resolved() ? " (resolved)" : ""),
          StyleOf(step.status())};
}

std::vector<Span> StepRemarks(const v1::StepResult& step) {
  std::vector<Span> remarks;
  if (!step.message().empty()) remarks.emplace_back(step.message());
  for (const v1::Drift& drift : step.drift()) {
    remarks.emplace_back(
        absl::StrCat("drift: ", drift.variable(), " is ", ValueText(drift.measured()),
                     ", predicted ", ValueText(drift.predicted())),
        Style::kWarning);
  }
  return remarks;
}

Span ResultSpan(const v1::RunResult& result) {
  if (result.success()) return {"succeeded", Style::kGood};
  return {ShortName(result.failure()),
          result.failure() == v1::FAILURE_WAITING ? Style::kAccent : Style::kBad};
}

void PrintRunResult(const v1::RunResult& result) {
  const bool waits = result.failure() == v1::FAILURE_WAITING;
  const char* const verb = waits ? "Run ended as " : "Run failed with ";
  Out().Line({result.success() ? "Run " : verb, ResultSpan(result),
              result.message().empty() ? "" : ": " + result.message()});
  if (!result.given_up().empty()) Out().Line({"Given up: ", JoinSteps(result.given_up())});
  if (!result.goals().empty()) Out().Line();
  Table table({"GOAL", "HOLDS", "VERDICT", "WHY"});
  for (const v1::GoalOutcome& goal : result.goals()) {
    table.Row({{goal.name(), Style::kBold},
               goal.holds() ? Span("yes", Style::kGood) : Span("no", Style::kBad),
               VerdictSpan(goal.verdict()),
               goal.holds() || IsReached(goal.verdict()) ? "" : goal.explanation()});
  }
  table.Print(Out());
}

}  // namespace surefoot::cli
