#include "client/cli/terminal/plan_view.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/terminal/layout.h"
#include "client/cli/terminal/table.h"
#include "client/cli/terminal/words.h"
#include "planner/base/times.h"

namespace surefoot::cli {
namespace {

constexpr int kChangesWidth = 44;
constexpr int kServesWidth = 28;
constexpr int kMostStepsServed = 4;

// Also applies the step to `state`.
std::vector<std::string> ChangeTexts(const v1::Step& step, StateMap& state) {
  std::vector<std::string> texts;
  for (const std::string& name : SortedNames(step.predicted())) {
    const v1::Value& value = step.predicted().at(name);
    std::string text = absl::StrCat(name, " = ", ValueText(value));
    if (!value.has_bool_value() && state.contains(name)) {
      absl::StrAppend(&text, " (was ", ValueText(state.at(name)), ")");
    }
    texts.push_back(std::move(text));
    state[name] = value;
  }
  for (const std::string& name : SortedNames(step.assumed())) {
    texts.push_back(absl::StrCat(name, " = ", ValueText(step.assumed().at(name)), " (assumed)"));
    state[name] = step.assumed().at(name);
  }
  return texts;
}

std::vector<std::string> ServesTexts(const v1::Step& step) {
  std::vector<std::string> texts;
  for (const std::string& goal : step.serves_goals()) {
    texts.push_back(step.upkeep() ? goal + " (upkeep)" : goal);
  }
  const int shown = std::min(step.serves_steps_size(), kMostStepsServed);
  for (int i = 0; i < shown; ++i) texts.push_back(absl::StrCat("#", step.serves_steps(i)));
  if (shown < step.serves_steps_size()) texts.emplace_back("...");
  return texts;
}

void PrintSteps(const v1::Plan& plan, StateMap& state) {
  Table table({"#", "STEP", "CHANGES", "SERVES", "COST"});
  int number = 0;
  for (const v1::Step& step : plan.steps()) {
    table.Row(
        {absl::StrCat(++number), {StepName(step), Style::kBold}, "", "", NumberText(step.cost())});
    table.Fill(2, WrapList(ChangeTexts(step, state), kChangesWidth));
    table.Fill(3, WrapList(ServesTexts(step), kServesWidth));
  }
  table.Print(Out());
}

std::string PlanSummary(const v1::Plan& plan) {
  if (plan.steps().empty()) return ReachesEveryGoal(plan) ? "Nothing to do" : "No steps";
  return absl::StrCat(Count(plan.steps_size(), "step"), ", cost ", NumberText(plan.cost()),
                      plan.optimal() ? ", proven optimal" : ", not proven optimal");
}

void PrintVerdicts(const v1::Plan& plan) {
  const bool has_utility = std::any_of(plan.goals().begin(), plan.goals().end(),
                                       [](const auto& goal) { return goal.utility() != 0; });
  Table table({"GOAL", has_utility ? "PRIORITY, UTILITY" : "PRIORITY", "VERDICT", "WHY"});
  for (const v1::GoalVerdict& goal : plan.goals()) {
    table.Row({{goal.name(), Style::kBold},
               ShortName(goal.priority()) + (has_utility ? ", " + NumberText(goal.utility()) : ""),
               VerdictSpan(goal.verdict()),
               goal.explanation()});
  }
  table.Print(Out());
}

}  // namespace

bool IsReached(v1::Verdict verdict) {
  return verdict == v1::VERDICT_PLANNED || verdict == v1::VERDICT_ALREADY_HOLDS;
}

bool IsPassedOver(v1::Verdict verdict) {
  return verdict == v1::VERDICT_INACTIVE || verdict == v1::VERDICT_DEFERRED;
}

Span VerdictSpan(v1::Verdict verdict) {
  const bool proven = verdict == v1::VERDICT_CONFLICT || verdict == v1::VERDICT_UNREACHABLE;
  if (verdict == v1::VERDICT_UNSPECIFIED) return "";
  if (IsReached(verdict)) return {ShortName(verdict), Style::kGood};
  if (IsPassedOver(verdict)) return {ShortName(verdict), Style::kDim};
  return {ShortName(verdict), proven ? Style::kBad : Style::kWarning};
}

void PrintPlan(const v1::Plan& plan, StateMap state) {
  PrintSteps(plan, state);
  if (!plan.steps().empty()) Out().Line();
  Out().Line({PlanSummary(plan),
              {absl::StrCat(" (", Count(plan.stats().expanded(), "state"), " expanded in ",
                            DurationText(ReadDuration(plan.stats().search_time())), ")"),
               Style::kDim}});
  if (!plan.goals().empty()) Out().Line();
  PrintVerdicts(plan);
}

bool ReachesEveryGoal(const v1::Plan& plan) {
  return std::all_of(plan.goals().begin(), plan.goals().end(), [](const v1::GoalVerdict& goal) {
    return IsReached(goal.verdict()) || goal.verdict() == v1::VERDICT_INACTIVE;
  });
}

}  // namespace surefoot::cli
