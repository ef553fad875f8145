#include "planner/explanations/services.h"

#include <algorithm>

#include "planner/search/rules/request.h"

namespace surefoot::search {
namespace {

using Ranks = absl::InlinedVector<int, 4>;

// Walks a plan backward, keeping what the goals and the later steps want of each variable.
// A step serves a goal if it helps one of those wants; spending what a goal needs does not.
class Wants {
 public:
  explicit Wants(const Model& model) : model_(model), wants_(model.variables.size()) {}

  void AddCondition(FormulaId condition, const Ranks& goals) {
    const Op op = model_.formulas[condition].op;
    if (op != Op::kAnd && op != Op::kOr) return Add(condition, condition, goals);
    for (FormulaId part : model_.formulas.operands(condition)) AddCondition(part, goals);
  }

  // Returns the goals that the call serves, and takes on its wants in their name.
  Ranks StepBack(CallId call) {
    Ranks served;
    for (const Effect& effect : model_.effects[call]) {
      for (const Want& want : wants_[model_.writes[effect.write].variable]) {
        if (want.test != kNone && !model_.Helps(effect.write, want.test)) continue;
        served.insert(served.end(), want.goals.begin(), want.goals.end());
      }
    }
    SortUnique(served);
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      if (!write.increment && effect.condition == Formulas::kTrue) wants_[write.variable].clear();
    }
    if (served.empty()) return served;
    for (FormulaId condition : model_.preconditions[call]) AddCondition(condition, served);
    Add(model_.costs[call], kNone, served);
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      Add(effect.condition, kNone, served);
      if (!write.increment) Add(write.value, kNone, served);
    }
    return served;
  }

 private:
  struct Want {
    FormulaId test;  // kNone if any change matters.
    Ranks goals;
  };

  void Add(FormulaId reader, FormulaId test, const Ranks& goals) {
    for (Var variable : model_.formulas.variables(reader)) {
      auto& wants = wants_[variable];
      auto* want = std::ranges::find(wants, test, &Want::test);
      if (want == wants.end()) want = &wants.emplace_back(Want{test});
      want->goals.insert(want->goals.end(), goals.begin(), goals.end());
      SortUnique(want->goals);
    }
  }

  const Model& model_;
  std::vector<absl::InlinedVector<Want, 1>> wants_;  // By variable.
};

}  // namespace

std::vector<Service> FindServices(const CompiledRole& compiled, const Plan& plan) {
  const Model& model = compiled.model();
  CallSequence calls;
  for (const PlannedStep& step : plan.steps) calls.push_back(compiled.Find(step.call));
  Wants wants(model);
  for (int rank = 0; rank < std::ssize(plan.goals); ++rank) {
    const Verdict verdict = plan.goals[rank].verdict;
    if (verdict != Verdict::kPlanned && verdict != Verdict::kAlreadyHolds) continue;
    for (FormulaId part : model.goals[plan.goals[rank].goal]) wants.AddCondition(part, {rank});
  }
  // By variable: the later steps that read it before it is assigned again.
  std::vector<absl::InlinedVector<int, 4>> readers(model.variables.size());
  std::vector<Service> services(calls.size());
  for (int step = std::ssize(calls) - 1; step >= 0; --step) {
    Service& service = services[step];
    service.goals = wants.StepBack(calls[step]);
    if (const int goal = plan.steps[step].upkeep_for; goal != kNone) {
      service.goals.push_back(std::ranges::find(plan.goals, goal, &GoalVerdict::goal) -
                              plan.goals.begin());
      SortUnique(service.goals);
    }
    for (Var variable : model.assigns[calls[step]]) {
      service.steps.insert(service.steps.end(), readers[variable].begin(), readers[variable].end());
      readers[variable].clear();
    }
    model.ForEachRead(calls[step], [&](Var variable) { readers[variable].push_back(step); });
    SortUnique(service.steps);
  }
  return services;
}

}  // namespace surefoot::search
