#include "planner/planning/critical_first.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "planner/planning/attempt.h"
#include "planner/planning/keep_goals.h"

namespace surefoot::search {
namespace {

// One part in this many of the second part's effort goes into telling why its goals are ruled out.
constexpr int64_t kPartForBlaming = 8;

bool IsRuledOut(const GoalVerdict& one) {
  return one.verdict == Verdict::kUnreachable || one.verdict == Verdict::kConflict;
}

class TwoPartPlanner {
 public:
  TwoPartPlanner(const Request& request, int64_t usual_effort, Ambition ambition, Budget& budget)
      : request_(request),
        model_(request.model()),
        usual_effort_(usual_effort),
        ambition_(ambition),
        budget_(budget) {}

  // `first` has the urgent goals, and `plan` all of them.
  TwoParts Make(Plan first, Plan& plan) {
    TwoParts parts;
    {
      const Budget::Share half(budget_, budget_.left() / 2);
      parts.calls = KeepGoals(request_, usual_effort_, ambition_, budget_, first);
    }
    parts.critical = parts.calls.size();
    Valuation between = request_.values;
    for (const CallId call : parts.calls) model_.Apply(call, between);

    Plan second = GoalsLeft(first, plan, between);
    {
      const Budget::Share most(budget_, budget_.left() - budget_.left() / kPartForBlaming);
      const Request onward(request_, parts.calls, between);
      for (const CallId call : KeepGoals(onward, usual_effort_, ambition_, budget_, second)) {
        parts.calls.push_back(call);
      }
    }
    if (parts.critical > 0) BlameAll(first, second);

    std::vector<int> rank_of(plan.goals.size());
    for (int rank = 0; rank < std::ssize(plan.goals); ++rank) rank_of[plan.goals[rank].goal] = rank;
    for (Plan* part : {&first, &second}) {
      for (GoalVerdict& one : part->goals) {
        if (IsKept(one.verdict)) {
          one.verdict = one.holds_now ? Verdict::kAlreadyHolds : Verdict::kPlanned;
        }
        std::ranges::sort(one.conflicts_with, {}, [&](int goal) { return rank_of[goal]; });
        plan.goals[rank_of[one.goal]] = std::move(one);
      }
    }
    plan.optimal = first.optimal && second.optimal;
    return parts;
  }

 private:
  // The goals that the first part keeps, and after them those that it has not ruled out.
  Plan GoalsLeft(const Plan& first, const Plan& whole, const Valuation& between) const {
    Plan left;
    std::vector<bool> is_decided(whole.goals.size());
    for (const GoalVerdict& one : first.goals) {
      is_decided[one.goal] = one.verdict != Verdict::kLimitReached;
      if (IsKept(one.verdict)) left.goals.push_back(one);
    }
    for (const GoalVerdict& one : whole.goals) {
      if (is_decided[one.goal] || !IsSought(one.verdict)) continue;
      const bool holds = model_.Holds(model_.goals[one.goal], between);
      left.goals.emplace_back(one).verdict =
          holds ? Verdict::kAlreadyHolds : Verdict::kLimitReached;
    }
    return left;
  }

  void BlameAll(const Plan& first, Plan& second) {
    int64_t ruled_out = std::ranges::count_if(second.goals, IsRuledOut);
    for (GoalVerdict& one : second.goals) {
      if (!IsRuledOut(one)) continue;
      const Budget::Share share(budget_, budget_.left() / ruled_out--);
      Blame(first, one);
    }
  }

  // A proof from the state between the parts says nothing of the start, unless it holds there too.
  void Blame(const Plan& first, GoalVerdict& one) {
    const auto is_impossible = [&](GoalSet goals) {
      goals.push_back(one.goal);
      return Attempt(request_, std::move(goals), budget_).Find(budget_.left() / 2) ==
             Outcome::kImpossible;
    };
    std::vector<int>& rivals = one.conflicts_with;
    if (!one.holds_now && is_impossible({})) {
      one.Reset(Verdict::kUnreachable);
      return;
    }
    if (!rivals.empty() && is_impossible({rivals.begin(), rivals.end()})) return;
    one.verdict = Verdict::kConflict;
    one.after_critical = true;
    for (const GoalVerdict& critical : first.goals) {
      if (critical.verdict == Verdict::kPlanned) rivals.push_back(critical.goal);
    }
    SortUnique(rivals);
  }

  const Request& request_;
  const Model& model_;
  const int64_t usual_effort_;
  const Ambition ambition_;
  Budget& budget_;
};

}  // namespace

TwoParts PlanCriticalFirst(const Request& request, int64_t usual_effort, Ambition ambition,
                           Budget& budget, Plan& plan) {
  const auto is_sought = [](const GoalVerdict& one) { return IsSought(one.verdict); };
  const auto is_urgent = [&](const GoalVerdict& one) {
    return request.compiled.goals()[one.goal].priority == Priority::kCritical && is_sought(one) &&
           !request.IsHalfDone(one.goal);
  };
  const auto is_open = [&](const GoalVerdict& one) { return is_urgent(one) && !one.holds_now; };
  if (std::ranges::none_of(plan.goals, is_open) ||
      std::ranges::count_if(plan.goals, is_urgent) ==
          std::ranges::count_if(plan.goals, is_sought)) {
    return {KeepGoals(request, usual_effort, ambition, budget, plan)};
  }
  Plan first;
  std::ranges::copy_if(plan.goals, std::back_inserter(first.goals), is_urgent);
  return TwoPartPlanner(request, usual_effort, ambition, budget).Make(std::move(first), plan);
}

}  // namespace surefoot::search
