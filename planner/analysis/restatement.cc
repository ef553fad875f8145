#include "planner/analysis/restatement.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/semantics/messages.h"

namespace surefoot {
namespace {

// A stand-in has the name of its goal, and follows it.
void DropRepeatedNames(google::protobuf::RepeatedPtrField<std::string>& names) {
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

void WriteAssumptions(const search::Reformulation& problem, v1::Plan& message) {
  const World& world = problem.state().world();
  for (int position = 0; position < message.steps_size(); ++position) {
    v1::Step& step = *message.mutable_steps(position);
    DropRepeatedNames(*step.mutable_serves_goals());
    for (const auto& [slot, value] : problem.plan().steps[position].assumed) {
      if (problem.role()->HowAssumed(slot.variable()) == search::PlainRole::Assumed::kUnread)
        continue;
      (*step.mutable_assumed())[world.SlotName(slot)] = ToMessage(value);
    }
  }
}

// Leaves a verdict for each of the request's own goals, which also tells of its stand-ins.
void RestateGoals(const search::Reformulation& problem, ExplainedPlan& explained) {
  constexpr size_t kMostPartsNamed = 6;
  const std::vector<GoalVerdict>& found = problem.plan().goals;
  std::vector<std::vector<std::string>> reached(explained.plan.goals.size());
  for (const GoalVerdict& one : found) {
    std::vector<std::string>& parts = reached[problem.OwnerOf(one.goal)];
    if (problem.IsStandIn(one.goal) && one.verdict == Verdict::kPlanned &&
        parts.size() <= kMostPartsNamed) {
      const std::string part =
          problem.state().world().Describe(problem.goals()[one.goal].condition);
      parts.push_back(parts.size() < kMostPartsNamed ? Quoted(part) : "more");
    }
  }
  google::protobuf::RepeatedPtrField<v1::GoalVerdict> all;
  all.Swap(explained.message.mutable_goals());
  for (int rank = 0; rank < all.size(); ++rank) {
    if (problem.IsStandIn(found[rank].goal)) continue;
    const GoalVerdict& own = explained.plan.goals[explained.message.goals_size()];
    v1::GoalVerdict& out = *explained.message.add_goals() = std::move(all[rank]);
    DropRepeatedNames(*out.mutable_conflicts_with());
    if (own.verdict != found[rank].verdict) {
      out.set_verdict(v1::VERDICT_PLANNED);
      out.set_explanation("It holds once what is pending has come.");
    } else if (!IsKept(own.verdict) && !reached[own.goal].empty()) {
      absl::StrAppend(out.mutable_explanation(), " The plan does bring about ",
                      absl::StrJoin(reached[own.goal], " and "), ".");
    }
  }
}

}  // namespace

void Restate(const search::Reformulation& problem, ExplainedPlan& explained) {
  WriteAssumptions(problem, explained.message);
  RestateGoals(problem, explained);
}

}  // namespace surefoot
