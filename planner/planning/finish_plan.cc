#include "planner/planning/finish_plan.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include "planner/base/small_array.h"
#include "planner/compile/upkeep.h"
#include "planner/expressions/decimal.h"
#include "planner/planning/hasten.h"
#include "planner/planning/order.h"
#include "planner/planning/using_up.h"
#include "planner/semantics/evaluate.h"

namespace surefoot::search {
namespace {

// An interrupted search still has a plan to give, so a replay may go on for this much work.
constexpr int64_t kGraceWork = 3'000'000;
constexpr int64_t kWorkPerChange = 20;
// Trying a plan without each of its steps takes the square of their number.
constexpr size_t kMostStepsToRecheck = 32;

enum class Replayed : uint8_t { kWell, kBadly, kTooSlowly };

class PlanFinisher {
 public:
  PlanFinisher(const Request& request, Budget& budget, Plan& plan)
      : request_(request),
        model_(request.model()),
        goals_(request.compiled.goals()),
        actions_(request.state.world().role().actions),
        budget_(budget),
        plan_(plan) {}

  Replayed Finish(TwoParts& parts) {
    CallSequence& calls = parts.calls;
    // The order favours kPlanned goals, and one that holds now is that if the steps undo it.
    if (calls.size() > 1 && !GoalsAtRisk(calls).empty()) {
      const Replayed unordered = Replay(calls, plan_.steps);
      if (unordered != Replayed::kWell) return unordered;
    }
    const Replayed ordered = Order(calls, parts.critical);
    if (ordered != Replayed::kWell) return ordered;
    if (request_.compiled.upkeep().item_count() > 0) AddUpkeep(calls);
    for (const PlannedStep& step : plan_.steps) plan_.cost = decimal::Add(plan_.cost, step.cost);
    plan_.cost = std::min(plan_.cost, std::numeric_limits<double>::max());
    return Replayed::kWell;
  }

 private:
  bool ReachesKeptGoals(const CallSequence& calls) const {
    Valuation values = request_.values;
    for (const CallId call : calls) {
      if (!model_.Holds(model_.preconditions[call], values)) return false;
      model_.Apply(call, values);
    }
    return std::ranges::all_of(plan_.goals, [&](const GoalVerdict& one) {
      return !IsKept(one.verdict) || model_.Holds(model_.goals[one.goal], values);
    });
  }

  // A step may have been there only to keep an invariant in the order that the search chose.
  // Returns whether it left any out. The first `critical` stay.
  bool DropNeedlessSteps(CallSequence& calls, size_t critical) const {
    const size_t length = calls.size();
    const auto has_fixed_cost = [&](CallId call) {
      return model_.formulas.IsConstant(model_.costs[call]);
    };
    if (length > kMostStepsToRecheck || !std::ranges::all_of(calls, has_fixed_cost)) return false;
    for (size_t step = length; step-- > critical && calls.size() > 1;) {
      CallSequence shorter = calls;
      shorter.erase(shorter.begin() + step);
      if (ReachesKeptGoals(shorter)) calls = std::move(shorter);
    }
    return calls.size() < length;
  }

  // Replays the calls too, in the order in which it leaves them.
  Replayed Order(CallSequence& calls, size_t critical) {
    const std::span all(calls.data(), calls.size());
    if (critical > 1) OrderSteps(model_, plan_.goals, all.first(critical), budget_);
    OrderSteps(model_, plan_.goals, all.subspan(critical), budget_);
    const std::vector<Haste> haste = FindHaste(request_, plan_.goals, calls);
    if (haste.empty()) return Replay(calls, plan_.steps);
    // An invariant on many objects ties all their steps, though most orders keep it.
    if (!model_.ground_invariants.empty()) {
      CallSequence bold = Hasten(model_, calls, critical, haste, Ties::kWithoutInvariants, budget_);
      if (Replay(bold, plan_.steps) == Replayed::kWell) {
        calls = std::move(bold);
        return DropNeedlessSteps(calls, critical) ? Replay(calls, plan_.steps) : Replayed::kWell;
      }
    }
    calls = Hasten(model_, calls, critical, haste, Ties::kAll, budget_);
    return Replay(calls, plan_.steps);
  }

  bool Touches(CallId call, int goal) const {
    return std::ranges::any_of(model_.assigns[call], [&](Var variable) {
      return std::ranges::binary_search(model_.goal_reads[goal], variable);
    });
  }

  // The goals that hold now, and read something that the calls assign.
  GoalSet GoalsAtRisk(const CallSequence& calls) const {
    GoalSet goals;
    if (std::ranges::none_of(plan_.goals, &GoalVerdict::holds_now)) return goals;
    const SmallArray<bool, 256> is_assigned(model_.variables.size());
    std::fill_n(is_assigned.data(), model_.variables.size(), false);
    for (const CallId call : calls) {
      for (const Var variable : model_.assigns[call]) is_assigned[variable] = true;
    }
    for (const GoalVerdict& one : plan_.goals) {
      const auto assigned = [&](Var variable) { return is_assigned[variable]; };
      if (one.holds_now && std::ranges::any_of(model_.goal_reads[one.goal], assigned)) {
        goals.push_back(one.goal);
      }
    }
    return goals;
  }

  // Whether every step can be taken, and the kept goals hold at the end. If so, `steps` has
  // them, and the verdicts are brought up to date.
  Replayed Replay(const CallSequence& calls, std::vector<PlannedStep>& steps) {
    if (calls.empty()) return Replayed::kWell;
    const CompiledRole::Scratch state(request_.compiled, request_.state);
    const GoalSet at_risk = GoalsAtRisk(calls);
    GoalSet broken;
    steps.clear();
    steps.reserve(calls.size());
    for (CallId id : calls) {
      const Call& call = model_.calls[id];
      Changes changes = Predict(call, *state);
      const std::optional<double> cost = CostOf(call, *state);
      const auto known = [](const Change& change) { return change.value.known(); };
      if (!cost || !std::ranges::all_of(changes, known) || IsStale(call, *state, changes)) {
        return Replayed::kBadly;
      }
      const int64_t work =
          kWorkPerChange * std::ssize(changes) + std::ssize(at_risk) + std::ssize(model_.reads[id]);
      if (!budget_.Continue(work)) grace_left_ -= work;
      if (grace_left_ < 0) return Replayed::kTooSlowly;
      PlannedStep& step = steps.emplace_back(call, *cost);
      if (const Action& action = actions_[call.action];
          !action.assumes.empty() || !action.forgets.empty()) {
        const Changes assumed = Predict(action.assumes, call.arguments, *state);
        step.assumed.assign(assumed.begin(), assumed.end());
        changes = OutcomeOf(call, *state, std::move(changes));
      }
      state->Apply(changes);
      for (const int goal : at_risk) {
        if (Touches(id, goal) && !Holds(goals_[goal], *state)) broken.push_back(goal);
      }
    }
    return Judge(*state, broken) ? Replayed::kWell : Replayed::kBadly;
  }

  bool Judge(const State& end, GoalSet& broken) {
    for (const GoalVerdict& one : plan_.goals) {
      if (IsKept(one.verdict) && !Holds(goals_[one.goal], end)) return false;
    }
    std::ranges::sort(broken);
    for (GoalVerdict& one : plan_.goals) {
      // Steps for other goals may happen to reach one that was left undecided.
      if (IsKept(one.verdict) ||
          (one.verdict == Verdict::kLimitReached && Holds(goals_[one.goal], end))) {
        const bool throughout = one.holds_now && !std::ranges::binary_search(broken, one.goal);
        one.verdict = throughout ? Verdict::kAlreadyHolds : Verdict::kPlanned;
        one.limit = Limit::kNone;
      }
    }
    return true;
  }

  void AddUpkeep(CallSequence& calls) {
    bool outranks_the_planned = true;
    size_t in_front = 0;
    std::vector<CallId> banned = request_.excluded;
    for (const GoalVerdict& one : plan_.goals) {
      if (one.verdict == Verdict::kPlanned) outranks_the_planned = false;
      if (one.verdict == Verdict::kLimitReached) {
        std::ranges::copy(CallsUsingUp(request_, one.goal, budget_), std::back_inserter(banned));
      }
      if (one.verdict != Verdict::kAlreadyHolds) continue;
      const std::span<const CallId> fitting = request_.compiled.upkeep()[one.goal];
      const auto first = std::ranges::find_if(fitting, [&](CallId call) {
        return std::ranges::find(banned, call) == banned.end() &&
               TopsUp(goals_[one.goal], model_.calls[call], request_.state);
      });
      if (first == fitting.end() || std::ranges::find(calls, *first) != calls.end()) continue;
      if (Insert(*first, one.goal, outranks_the_planned ? in_front : calls.size(), calls) &&
          outranks_the_planned) {
        ++in_front;
      }
    }
  }

  // Adds a step of upkeep, if the plan still replays with it.
  bool Insert(CallId call, int goal, size_t place, CallSequence& calls) {
    calls.insert(calls.begin() + place, call);
    std::vector<PlannedStep> steps;
    if (Replay(calls, steps) != Replayed::kWell) {
      calls.erase(calls.begin() + place);
      return false;
    }
    for (size_t step = 0; step < steps.size(); ++step) {
      steps[step].upkeep_for =
          step == place ? goal : plan_.steps[step < place ? step : step - 1].upkeep_for;
    }
    plan_.steps = std::move(steps);
    return true;
  }

  const Request& request_;
  const Model& model_;
  const std::vector<Goal>& goals_;
  const std::vector<Action>& actions_;
  Budget& budget_;
  Plan& plan_;
  int64_t grace_left_ = kGraceWork;
};

// Leaves the plan with no steps, since there was no time to check them.
void Abandon(Limit limit, Plan& plan) {
  plan.steps.clear();
  plan.optimal = false;
  for (GoalVerdict& one : plan.goals) {
    if (one.holds_now) {
      one.Reset(Verdict::kAlreadyHolds);
    } else if (one.verdict == Verdict::kPlanned || one.verdict == Verdict::kConflict) {
      one.Reset(Verdict::kLimitReached, limit);
    }
  }
}

}  // namespace

absl::Status FinishPlan(const Request& request, TwoParts parts, Budget& budget, Plan& plan) {
  const Replayed replayed = PlanFinisher(request, budget, plan).Finish(parts);
  if (replayed == Replayed::kTooSlowly) Abandon(budget.limit(), plan);
  if (replayed != Replayed::kBadly) return absl::OkStatus();
  return absl::InternalError(
      "the plan that was found fails its replay against the role; please report this as a bug");
}

}  // namespace surefoot::search
