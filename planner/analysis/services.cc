#include "planner/analysis/services.h"

#include <algorithm>
#include <utility>

#include "planner/planning/request.h"

namespace surefoot::search {
namespace {

// A step names at most this many later steps for each condition, or a long plan of increments
// would have a quadratic explanation.
constexpr size_t kMostServedSteps = 16;
// In items of lists gone through: a few tenths of a second.
constexpr int64_t kMostWork = 30'000'000;

// Walks a plan backward, keeping what the goals and the later steps want of each variable.
// A step serves those whose wants it helps; spending what they need does not.
class Wants {
 public:
  Wants(const Model& model, Budget& budget)
      : model_(model), budget_(budget), wants_(model.variables.size()) {}

  // Once this is true, it answers nothing that can be relied on.
  bool gave_up() const { return work_ > kMostWork || budget_.limit() == Limit::kCancelled; }

  void AddCondition(FormulaId condition, const Service& wanters) {
    const Op op = model_.formulas[condition].op;
    if (op != Op::kAnd && op != Op::kOr) return Add(condition, condition, wanters);
    for (FormulaId part : model_.formulas.operands(condition)) AddCondition(part, wanters);
  }

  // Returns what the step serves, and takes on its own wants.
  Service StepBack(int step, CallId call) {
    Service served;
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      if (!Spend(1 + wants_[write.variable].size())) break;
      for (const Want& want : wants_[write.variable]) {
        if (want.test == kNone || model_.Helps(effect.write, want.test))
          Merge(want.wanters, served);
      }
    }
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      if (!write.increment && effect.condition == Formulas::kTrue) wants_[write.variable].clear();
    }
    const Service wanters = {served.goals, {step}};
    for (FormulaId condition : model_.preconditions[call]) AddCondition(condition, wanters);
    Add(model_.costs[call], kNone, wanters);
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      Add(effect.condition, kNone, wanters);
      if (!write.increment) Add(write.value, kNone, wanters);
    }
    return served;
  }

 private:
  struct Want {
    FormulaId test;  // kNone if any change matters.
    Service wanters;
  };

  // A plan that was found as the time ran out still gets its reasons.
  bool Spend(size_t work) {
    work_ += static_cast<int64_t>(work);
    budget_.Continue(static_cast<int64_t>(work));
    return !gave_up();
  }

  void Merge(const Service& from, Service& into) {
    if (!Spend(from.goals.size() + from.steps.size() + into.goals.size() + into.steps.size()))
      return;
    into.goals.insert(into.goals.end(), from.goals.begin(), from.goals.end());
    into.steps.insert(into.steps.end(), from.steps.begin(), from.steps.end());
    SortUnique(into.goals);
    SortUnique(into.steps);
  }

  void Add(FormulaId reader, FormulaId test, const Service& wanters) {
    for (Var variable : model_.formulas.variables(reader)) {
      auto& wants = wants_[variable];
      if (!Spend(1 + wants.size())) return;
      auto* want = std::ranges::find(wants, test, &Want::test);
      if (want == wants.end()) want = &wants.emplace_back(Want{test});
      Merge(wanters, want->wanters);
      if (want->wanters.steps.size() > kMostServedSteps) want->wanters.steps.pop_back();
    }
  }

  const Model& model_;
  Budget& budget_;
  int64_t work_ = 0;
  std::vector<absl::InlinedVector<Want, 1>> wants_;  // By variable.
};

}  // namespace

std::vector<Service> FindServices(const CompiledRole& compiled, const Plan& plan, Budget& budget) {
  const Model& model = compiled.model();
  CallSequence calls;
  for (const PlannedStep& step : plan.steps) calls.push_back(compiled.Find(step.call));
  Wants wants(model, budget);
  for (int rank = 0; rank < std::ssize(plan.goals); ++rank) {
    const Verdict verdict = plan.goals[rank].verdict;
    if (verdict != Verdict::kPlanned && verdict != Verdict::kAlreadyHolds) continue;
    for (FormulaId part : model.goals[plan.goals[rank].goal])
      wants.AddCondition(part, {.goals = {rank}});
  }
  std::vector<Service> services(calls.size());
  for (int step = std::ssize(calls) - 1; step >= 0; --step) {
    Service service = wants.StepBack(step, calls[step]);
    if (wants.gave_up()) break;
    if (const int goal = plan.steps[step].upkeep_for; goal != kNone) {
      service.goals.push_back(std::ranges::find(plan.goals, goal, &GoalVerdict::goal) -
                              plan.goals.begin());
      SortUnique(service.goals);
    }
    services[step] = std::move(service);
  }
  return services;
}

}  // namespace surefoot::search
