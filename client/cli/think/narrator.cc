#include "client/cli/think/narrator.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/cli/remote/advice.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/run_view.h"
#include "client/cli/terminal/words.h"
#include "planner/base/times.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot::cli {
namespace {

std::string EndingOf(const absl::StatusOr<v1::RunResult>& result) {
  if (!result.ok()) return result.status().ToString();
  std::string ending = ShortName(result->failure());
  for (const v1::GoalOutcome& goal : result->goals()) {
    absl::StrAppend(&ending, " ", goal.verdict(), goal.holds() ? "+" : "-");
  }
  return ending;
}

}  // namespace

void Narrator::OnPlan(const v1::Plan& plan) {
  if (json_) {
    v1::ServiceMessage message;
    *message.mutable_plan() = plan;
    Out().JsonLine(message);
  } else if (!plan.steps().empty()) {
    if (plans_ == 0 && !last_ending_.empty()) Out().Line();
    Out().Line({{plans_ == 0 ? "Plan: " : "Replan: ", Style::kAccent}, PlanOutline(plan)});
    Out().Flush();
  }
  ++plans_;
}

void Narrator::OnStart(const std::string& step) const {
  if (json_) return;
  Out().Line({"> ", {step, Style::kBold}});
  Out().Flush();
}

void Narrator::OnOutput(absl::string_view line) const {
  Stream& stream = json_ ? Err() : Out();
  stream.Line({{"  | ", Style::kDim}, absl::StrReplaceAll(line, {{"\t", "    "}})});
  stream.Flush();
}

void Narrator::OnStep(const v1::StepResult& step) {
  took_steps_ = true;
  if (json_) {
    v1::ServiceMessage message;
    *message.mutable_step_result() = step;
    return Out().JsonLine(message);
  }
  const bool dispatched = !step.idempotency_key().empty();
  if (!dispatched) OnStart(StepName(step));
  Out().Line({"  ",
              StatusSpan(step),
              {step.has_duration() ? " after " + DurationText(ReadDuration(step.duration())) : "",
               Style::kDim}});
  for (const Span& remark : StepRemarks(step)) Out().Line({"  ", remark});
  Out().Flush();
}

void Narrator::OnResult(const absl::StatusOr<v1::RunResult>& result) {
  const bool repeated = std::exchange(last_ending_, EndingOf(result)) == EndingOf(result);
  const bool news = std::exchange(took_steps_, false) || !repeated;
  plans_ = 0;
  if (!result.ok()) {
    if (news) PrintError(WithAdvice(result.status()).message());
  } else if (json_) {
    v1::ServiceMessage message;
    *message.mutable_result() = *result;
    Out().JsonLine(message);
  } else if (news) {
    PrintRunResult(*result);
    Out().Flush();
  }
}

}  // namespace surefoot::cli
