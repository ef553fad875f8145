#include "planner/analysis/services.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "planner/analysis/levers.h"
#include "planner/planning/request.h"

namespace surefoot::search {
namespace {

// A step names at most this many later steps for each condition, or a long plan of increments
// would have a quadratic explanation.
constexpr size_t kMostServedSteps = 16;
// Likewise, a courier's first step serves every parcel.
constexpr size_t kMostServedGoals = 32;
// In items of lists gone through: a few tenths of a second.
constexpr int64_t kMostWork = 30'000'000;
// Each write is remembered, so this bounds the memory too.
constexpr size_t kWorkPerWrite = 16;

// Takes a plan's steps, and then walks back through them, keeping which way the goals and the later
// steps want each variable to move. A step serves those for whom it really moves one that way.
class Wants {
 public:
  Wants(const Model& model, const Valuation& start, Budget& budget)
      : model_(model),
        formulas_(model.formulas),
        budget_(budget),
        start_(start),
        before_(start),
        after_(start),
        wants_(model.variables.size()) {}

  // Once this is true, it answers nothing that can be relied on.
  bool gave_up() const { return work_ > kMostWork || budget_.limit() == Limit::kCancelled; }

  void StepForward(CallId call) {
    if (!Spend(kWorkPerWrite * model_.assigns[call].size())) return;
    model_.Apply(call, after_);
    for (Var variable : model_.assigns[call]) {
      overwritten_.push_back(std::exchange(before_[variable], after_[variable]));
    }
  }

  // For a condition in normal form that holds where the walk now stands.
  void AddCondition(FormulaId condition, const Service& wanters) {
    const Op op = formulas_[condition].op;
    if (op == Op::kAnd) {
      for (FormulaId part : formulas_.operands(condition)) AddCondition(part, wanters);
    } else if (op != Op::kOr) {
      AddLevers(condition, {condition, Movement::Up(), wanters});
      const bool is_simple =
          formulas_.variables(condition).size() < 2 && !formulas_[condition].reads_axioms;
      if (IsOrdering(op) || is_simple) return;
      std::vector<Scalar>& values = values_when_needed_[condition];
      values.clear();
      for (Var variable : formulas_.variables(condition)) values.push_back(before_[variable]);
    } else if (const FormulaId support = SupportOf(condition); support != kNone) {
      AddCondition(support, wanters);
    }
  }

  // Returns what the step serves, and takes on its own wants.
  Service StepBack(int step, CallId call) {
    const std::span<const Var> assigned = model_.assigns[call];
    for (size_t i = assigned.size(); i-- > 0; overwritten_.pop_back()) {
      before_[assigned[i]] = overwritten_.back();
    }
    Service served;
    for (Var variable : assigned) {
      if (!Spend(1 + wants_[variable].size())) return served;
      for (const Want& want : wants_[variable]) {
        if (IsHelped(variable, want)) Merge(want.wanters, served);
      }
    }
    PassWantsBack(step, call);
    const Service wanters = {served.goals, {step}};
    for (FormulaId condition : model_.preconditions[call]) AddCondition(condition, wanters);
    AddLevers(model_.costs[call], {kNone, Movement::Down(), wanters});
    for (Var variable : assigned) after_[variable] = before_[variable];
    return served;
  }

 private:
  struct Want {
    FormulaId test;  // What the movement is wanted for, if that reads the variable itself.
    Movement movement;
    Service wanters;
    bool is_overwritten = false;  // By a later step, with the same value.
  };
  using WantList = absl::InlinedVector<Want, 1>;

  // A plan that was found as the time ran out still gets its reasons.
  bool Spend(size_t work) {
    work_ += static_cast<int64_t>(work);
    budget_.Continue(static_cast<int64_t>(work));
    return !gave_up();
  }

  Scalar Evaluate(FormulaId formula, const Valuation& values) {
    if (!Spend(formulas_[formula].tree_size)) return {};
    return formulas_.Evaluate(formula, [&](Var variable) { return values[variable]; });
  }

  // An alternative that holds: if possible, one that did at the start.
  FormulaId SupportOf(FormulaId disjunction) {
    FormulaId support = kNone;
    for (FormulaId alternative : formulas_.operands(disjunction)) {
      if (!Evaluate(alternative, before_).is_true()) continue;
      if (Evaluate(alternative, start_).is_true()) return alternative;
      if (support == kNone) support = alternative;
    }
    return support;
  }

  Movement MovementTo(Var variable, Scalar value) const {
    return Movement::Between(model_.variables[variable].type, before_[variable], value);
  }

  // For a test that holds before the step. A later step may move another of its variables.
  bool WouldFailWithoutStep(FormulaId test) const {
    const auto found = values_when_needed_.find(test);
    if (found == values_when_needed_.end()) return false;
    const std::span<const Var> read = formulas_.variables(test);
    const auto without_step = [&](Var variable) {
      const Scalar needed = found->second[std::ranges::lower_bound(read, variable) - read.begin()];
      if (MovementTo(variable, after_[variable]) == Movement()) return needed;
      // Later steps may have counted on from this one.
      const ModelVariable& place = model_.variables[variable];
      if (!place.rises && !place.falls) return before_[variable];
      const Scalar later = Calculate(Op::kSubtract, needed, after_[variable]);
      return Calculate(Op::kAdd, before_[variable], later);
    };
    return !formulas_.Evaluate(test, without_step).is_true();
  }

  // A step may move several of a test's variables. A test that holds is helped only if that leaves
  // it more room, and one that fails only if that takes it no further from true.
  bool IsHelped(Var variable, const Want& want) {
    if (!MovementTo(variable, after_[variable]).Overlaps(want.movement)) return false;
    if (want.test == kNone) return true;
    const Scalar held = Evaluate(want.test, before_);
    const Op op = formulas_[want.test].op;
    if (!held.known()) return true;
    if (!IsOrdering(op)) return !held.is_true() || WouldFailWithoutStep(want.test);
    // A change that a later step overwrites does the test neither good nor harm.
    const auto lasting = [&](Var read) {
      const bool lasts =
          read == variable || std::ranges::any_of(wants_[read], [&](const Want& other) {
            return other.test == want.test && !other.is_overwritten;
          });
      return lasts ? after_[read] : before_[read];
    };
    const std::span<const FormulaId> sides = formulas_.operands(want.test);
    const Scalar left = Evaluate(sides[0], before_);
    const Scalar right = Evaluate(sides[1], before_);
    const Scalar new_left = formulas_.Evaluate(sides[0], lasting);
    const Scalar new_right = formulas_.Evaluate(sides[1], lasting);
    if (!left.known() || !right.known() || !new_left.known() || !new_right.known()) return false;
    return held.is_true() ? MovesFurther(op, new_left, new_right, left, right)
                          : !MovesFurther(op, left, right, new_left, new_right);
  }

  // Turns what is wanted of the variables that the step assigns into what is wanted before it.
  void PassWantsBack(int step, CallId call) {
    absl::InlinedVector<std::pair<const Effect*, WantList>, 4> wanted;
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      const WantList& wants = wants_[write.variable];
      const bool changes_no_want = write.increment && effect.condition == Formulas::kTrue;
      if (changes_no_want || wants.empty() || !Spend(wants.size())) continue;
      wanted.emplace_back(&effect, wants);
    }
    const auto is_made = [&](const Effect& effect) {
      return Evaluate(effect.condition, before_).is_true();
    };
    for (const auto& [effect, wants] : wanted) {
      const auto& [variable, value, increment] = model_.writes[effect->write];
      if (increment || !is_made(*effect)) continue;
      // If the value was there already, whatever put it there keeps the credit.
      if (MovementTo(variable, after_[variable]) != Movement()) wants_[variable].clear();
      for (Want& want : wants_[variable]) want.is_overwritten = true;
    }
    for (const auto& [effect, wants] : wanted) {
      const bool made = is_made(*effect);
      for (const Want& want : wants) PassBack(step, *effect, made, want);
    }
  }

  void PassBack(int step, const Effect& effect, bool made, const Want& want) {
    const Write& write = model_.writes[effect.write];
    const Service through_step = {want.wanters.goals, {step}};
    if (effect.condition != Formulas::kTrue) {
      const Valuation& otherwise = made ? before_ : after_;
      const Movement movement =
          Movement::Between(model_.variables[write.variable].type, otherwise[write.variable],
                            Evaluate(write.value, before_));
      if (made && movement.Overlaps(want.movement)) AddCondition(effect.condition, through_step);
      if (!made && movement.Overlaps(want.movement.Reversed())) {
        AddLevers(effect.condition, {kNone, Movement::Down(), through_step});
      }
    }
    if (!made || write.increment || !Spend(formulas_[write.value].tree_size)) return;
    ForEachLever(formulas_, write.value, want.movement, before_, [&](Var input, Movement movement) {
      const bool carries_on = input == write.variable && movement == want.movement;
      Add(input, carries_on ? Want{want.test, movement, want.wanters}
                            : Want{kNone, movement, through_step});
    });
  }

  void Merge(const Service& from, Service& into) {
    if (!Spend(from.goals.size() + from.steps.size() + into.goals.size() + into.steps.size())) {
      return;
    }
    into.goals.insert(into.goals.end(), from.goals.begin(), from.goals.end());
    into.steps.insert(into.steps.end(), from.steps.begin(), from.steps.end());
    SortUnique(into.goals);
    SortUnique(into.steps);
    if (into.goals.size() > kMostServedGoals) into.goals.resize(kMostServedGoals);
  }

  // `want` is that of the formula.
  void AddLevers(FormulaId formula, const Want& want) {
    if (!Spend(formulas_[formula].tree_size)) return;
    ForEachLever(formulas_, formula, want.movement, before_, [&](Var variable, Movement movement) {
      Add(variable, {want.test, movement, want.wanters});
    });
  }

  void Add(Var variable, const Want& want) {
    WantList& wants = wants_[variable];
    if (!Spend(1 + wants.size())) return;
    auto* same = std::ranges::find_if(wants, [&](const Want& other) {
      return other.test == want.test && other.movement == want.movement;
    });
    if (same == wants.end()) same = &wants.emplace_back(Want{want.test, want.movement});
    same->is_overwritten = false;
    Merge(want.wanters, same->wanters);
    if (same->wanters.steps.size() > kMostServedSteps) same->wanters.steps.resize(kMostServedSteps);
  }

  const Model& model_;
  const Formulas& formulas_;
  Budget& budget_;
  int64_t work_ = 0;
  const Valuation& start_;
  // Around the current step. Between steps they are equal.
  Valuation before_;
  Valuation after_;
  std::vector<Scalar> overwritten_;  // What the steps so far have assigned had these values.
  std::vector<WantList> wants_;      // By variable.
  // For a test of several variables or of an axiom, that is no ordering: theirs, where it is next
  // needed.
  absl::flat_hash_map<FormulaId, std::vector<Scalar>> values_when_needed_;
};

}  // namespace

std::vector<Service> FindServices(const CompiledRole& compiled, const Valuation& start,
                                  const Plan& plan, Budget& budget) {
  const Model& model = compiled.model();
  Wants wants(model, start, budget);
  CallSequence calls;
  for (const PlannedStep& step : plan.steps) {
    calls.push_back(compiled.Find(step.call));
    wants.StepForward(calls.back());
  }
  for (int rank = 0; rank < std::ssize(plan.goals); ++rank) {
    if (!IsKept(plan.goals[rank].verdict)) continue;
    for (FormulaId part : model.goals[plan.goals[rank].goal]) {
      wants.AddCondition(part, {.goals = {rank}});
    }
  }
  std::vector<Service> services(calls.size());
  for (int step = std::ssize(calls) - 1; step >= 0 && !wants.gave_up(); --step) {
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
