#include "planner/search/rules/finish_plan.h"

#include <algorithm>
#include <optional>

#include "planner/roles/evaluate.h"
#include "planner/search/rules/keep_goals.h"
#include "planner/search/rules/order.h"
#include "planner/search/rules/upkeep.h"

namespace surefoot::search {
namespace {

bool IsKept(Verdict verdict) {
  return verdict == Verdict::kAlreadyHolds || verdict == Verdict::kPlanned;
}

class PlanFinisher {
 public:
  PlanFinisher(const Request& request, Plan& plan)
      : request_(request), model_(request.model()), goals_(request.compiled.goals()), plan_(plan) {}

  bool Finish(CallSequence& calls) {
    // The order favours kPlanned goals, and one that holds now is that if the steps undo it.
    if (calls.size() > 1 && MayUndoAGoal(calls) && !Replay(calls)) return false;
    OrderSteps(model_, plan_.goals, calls);
    if (!Replay(calls)) return false;
    if (request_.compiled.upkeep().item_count() > 0) AddUpkeep(calls);
    plan_.steps.reserve(calls.size());
    for (size_t step = 0; step < calls.size(); ++step) {
      const auto upkeep = std::ranges::find(upkeep_, calls[step], &Upkeep::call);
      plan_.steps.push_back({model_.calls[calls[step]], costs_[step],
                             upkeep == upkeep_.end() ? kNone : upkeep->goal});
      plan_.cost += costs_[step];
    }
    return true;
  }

 private:
  struct Upkeep {
    CallId call;
    int goal;
  };

  bool Touches(CallId call, int goal) const {
    return std::ranges::any_of(model_.assigns[call], [&](Var variable) {
      return std::ranges::binary_search(model_.goal_reads[goal], variable);
    });
  }

  bool MayUndoAGoal(const CallSequence& calls) const {
    return std::ranges::any_of(plan_.goals, [&](const GoalVerdict& one) {
      return one.verdict == Verdict::kAlreadyHolds &&
             std::ranges::any_of(calls, [&](CallId call) { return Touches(call, one.goal); });
    });
  }

  // Whether every step can be taken, and the kept goals hold at the end. If so, records the
  // costs and the verdicts.
  bool Replay(const CallSequence& calls) {
    if (calls.empty()) return true;
    const CompiledRole::Scratch state(request_.compiled, request_.state);
    GoalSet unbroken;
    for (const GoalVerdict& one : plan_.goals) {
      if (Holds(goals_[one.goal], *state)) unbroken.push_back(one.goal);
    }
    absl::InlinedVector<double, 16> costs;
    for (CallId id : calls) {
      const Call& call = model_.calls[id];
      const Changes changes = Predict(call, *state);
      const std::optional<double> cost = CostOf(call, *state);
      const auto known = [](const Change& change) { return change.value.known(); };
      if (!cost || !std::ranges::all_of(changes, known) || IsStale(call, *state, changes)) {
        return false;
      }
      costs.push_back(*cost);
      state->Apply(changes);
      const auto broken = [&](int goal) {
        return Touches(id, goal) && !Holds(goals_[goal], *state);
      };
      unbroken.erase(std::remove_if(unbroken.begin(), unbroken.end(), broken), unbroken.end());
    }
    for (const GoalVerdict& one : plan_.goals) {
      if (IsKept(one.verdict) && !Holds(goals_[one.goal], *state)) return false;
    }
    for (GoalVerdict& one : plan_.goals) {
      // Steps for other goals may happen to reach one that was left undecided.
      if (IsKept(one.verdict) ||
          (one.verdict == Verdict::kLimitReached && Holds(goals_[one.goal], *state))) {
        const bool throughout = std::ranges::find(unbroken, one.goal) != unbroken.end();
        one = {one.goal, throughout ? Verdict::kAlreadyHolds : Verdict::kPlanned};
      }
    }
    costs_ = std::move(costs);
    return true;
  }

  void AddUpkeep(CallSequence& calls) {
    bool outranks_the_planned = true;
    int in_front = 0;
    std::vector<CallId> banned = request_.excluded;
    for (const GoalVerdict& one : plan_.goals) {
      if (one.verdict == Verdict::kPlanned) outranks_the_planned = false;
      if (one.verdict == Verdict::kLimitReached) {
        for (CallId call : CallsAffecting(request_, one.goal)) banned.push_back(call);
      }
      if (one.verdict != Verdict::kAlreadyHolds) continue;
      const std::span<const CallId> fitting = request_.compiled.upkeep()[one.goal];
      const auto first = std::ranges::find_if(fitting, [&](CallId call) {
        return std::ranges::find(banned, call) == banned.end() &&
               TopsUp(goals_[one.goal], model_.calls[call], request_.state);
      });
      if (first == fitting.end() || std::ranges::find(calls, *first) != calls.end()) continue;
      CallSequence longer = calls;
      longer.insert(outranks_the_planned ? longer.begin() + in_front : longer.end(), *first);
      if (!Replay(longer)) continue;
      calls = std::move(longer);
      upkeep_.push_back({*first, one.goal});
      if (outranks_the_planned) ++in_front;
    }
  }

  const Request& request_;
  const Model& model_;
  const std::vector<Goal>& goals_;
  Plan& plan_;
  absl::InlinedVector<double, 16> costs_;
  absl::InlinedVector<Upkeep, 2> upkeep_;
};

}  // namespace

absl::Status FinishPlan(const Request& request, CallSequence calls, Plan& plan) {
  if (PlanFinisher(request, plan).Finish(calls)) return absl::OkStatus();
  return absl::InternalError(
      "the plan that was found fails its replay against the role; please report this as a bug");
}

}  // namespace surefoot::search
