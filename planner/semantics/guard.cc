// The guard: whether a step is stale, and why.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "planner/semantics/derivations.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/evaluator.h"
#include "planner/semantics/invariants.h"

namespace surefoot {
namespace {

using BreachVisitor = absl::FunctionRef<bool(const Breach&)>;

// `breach` has the objects that are bound so far.
bool VisitBreaches(const Expression& node, const State& state, std::span<const Change> changes,
                   Breach& breach, BreachVisitor visit) {
  if (node.op == Op::kAnd) {
    return std::ranges::all_of(node.operands, [&](const Expression& operand) {
      return VisitBreaches(operand, state, changes, breach, visit);
    });
  }
  if (node.op == Op::kAll) {
    return state.world().ForEachTuple(std::span(&node.index, 1), breach.bound, [&] {
      return VisitBreaches(node.operands[0], state, changes, breach, visit);
    });
  }
  const Evaluator after(state, breach.bound, changes);
  if (after.Evaluate(node).is_true()) return true;
  const Evaluator before(state, breach.bound);
  // `all(p if c)` is held as `!c || p`. For an object that stays chosen, `p` is the invariant.
  if (node.op == Op::kOr && node.operands.size() == 2 && !breach.bound.empty() &&
      before.Evaluate(node.operands[0]).is_false() && after.Evaluate(node.operands[0]).is_false()) {
    return VisitBreaches(node.operands[1], state, changes, breach, visit);
  }
  breach.condition = &node;
  breach.false_already = false;
  if (!IsOrdering(node.op)) return !before.Evaluate(node).is_true() || visit(breach);
  // A count is taken at its worst, so that one unknown does not switch the invariant off.
  const Sides<Scalar> was = before.SidesOf(node);
  const Scalar held = Compare(node.op, was.left, was.right);
  if (!held.is_false()) return !held.is_true() || visit(breach);
  breach.false_already = true;
  const Sides<Scalar> is = after.SidesOf(node);
  return !MovesFurther(node.op, was.left, was.right, is.left, is.right) || visit(breach);
}

// `changes`, or a sorted copy of them in `storage`.
std::span<const Change> InSlotOrder(const Changes& changes, Changes& storage) {
  if (std::ranges::is_sorted(changes, {}, &Change::slot)) return changes;
  storage = changes;
  std::ranges::sort(storage, {}, &Change::slot);
  return storage;
}

std::optional<Breach> FindBreach(const Action& action, const State& state,
                                 const Changes& predicted) {
  Changes storage;
  const std::span<const Change> changes = InSlotOrder(predicted, storage);
  std::optional<Breach> first;
  const auto keep = [&](const Breach& breach) {
    first = breach;
    return false;
  };
  for (const int invariant : action.invariants) {
    if (!ForEachBreach(state.world().role().invariants[invariant], state, changes, keep)) break;
  }
  return first;
}

// Narrows a condition that does not hold to the first of its conjuncts that does not.
const Expression* FailingPart(const Expression& node, const State& state, Arguments& bound) {
  if (node.op == Op::kAnd) {
    for (const Expression& operand : node.operands) {
      if (!Evaluate(operand, state, bound).is_true()) return FailingPart(operand, state, bound);
    }
  } else if (node.op == Op::kAll) {
    for (const ObjectId object : state.world().ObjectsOf(node.index)) {
      bound.push_back(object);
      if (!Evaluate(node.operands[0], state, bound).is_true()) {
        return FailingPart(node.operands[0], state, bound);
      }
      bound.pop_back();
    }
  }
  return &node;
}

// The first few variables, derived facts and sums that `node` reads outside quantifiers.
void CollectReadings(const Expression& node, std::vector<const Expression*>& readings) {
  constexpr size_t kMostCollected = 64;
  if (!IsQuantifier(node.op)) {
    for (const Expression& operand : node.operands) CollectReadings(operand, readings);
  }
  const bool is_reading =
      node.op == Op::kVariable || node.op == Op::kDerived || node.op == Op::kSum;
  if (is_reading && readings.size() < kMostCollected) readings.push_back(&node);
}

struct Reading {
  std::string name;
  std::string before;
  std::string after;
};

// Such as "3", or "3..4" for a count of which one term is unknown.
std::string ValueOrBounds(const Expression& node, const Evaluator& evaluator) {
  const auto [low, high] = evaluator.Bounds(node);
  const std::string text = ToString(low.ToValue());
  return low.ToValue() == high.ToValue() ? text : text + ".." + ToString(high.ToValue());
}

// Nothing for an entry whose keys are unknown.
std::optional<Reading> TakeReading(const Expression& node, const State& state,
                                   const Arguments& bound, std::span<const Change> changes) {
  const World& world = state.world();
  const Evaluator before(state, bound);
  if (node.op != Op::kVariable) {
    return Reading{Abridged(world.Describe(node, bound)), ValueOrBounds(node, before),
                   ValueOrBounds(node, Evaluator(state, bound, changes))};
  }
  const std::optional<Slot> slot = before.SlotOf(node);
  if (!slot) return std::nullopt;
  const auto change = std::ranges::find(changes, *slot, &Change::slot);
  return Reading{world.SlotName(*slot), ToString(state.Get(*slot)),
                 ToString(change == changes.end() ? state.Get(*slot) : change->value)};
}

// Such as " (ammo is 50, air would go from 1 to 0)".
std::string Evidence(const Expression& node, const State& state, const Arguments& bound,
                     const Changes& changes, const char* goes = "would go") {
  constexpr size_t kShown = 6;
  Changes storage;
  const std::span<const Change> sorted = InSlotOrder(changes, storage);
  std::vector<const Expression*> parts;
  CollectReadings(node, parts);
  NameSet shown;
  std::string text;
  for (const Expression* part : parts) {
    if (shown.size() == kShown) break;
    const std::optional<Reading> reading = TakeReading(*part, state, bound, sorted);
    if (!reading || !shown.insert(reading->name).second) continue;
    absl::StrAppend(&text, text.empty() ? " (" : ", ", reading->name);
    const std::string now = Abridged(reading->before);
    if (reading->after == reading->before) {
      absl::StrAppend(&text, " is ", now);
    } else {
      absl::StrAppend(&text, " ", goes, " from ", now, " to ", Abridged(reading->after));
    }
  }
  return text.empty() ? text : text + ")";
}

bool PreconditionFails(const Action& action, const Call& call, const State& state) {
  return action.precondition &&
         !Evaluator(state, call.arguments).Evaluate(*action.precondition).is_true();
}

}  // namespace

bool IsStale(const Call& call, const State& state, const Changes& predicted) {
  const Action& action = state.world().role().actions[call.action];
  const DerivationWatch watch;
  return PreconditionFails(action, call, state) ||
         (!action.invariants.empty() && FindBreach(action, state, predicted)) || watch.met_limit();
}

std::string WhyStale(const Call& call, const State& state, const Changes& predicted) {
  const World& world = state.world();
  const Action& action = world.role().actions[call.action];
  const DerivationWatch watch;
  if (PreconditionFails(action, call, state)) {
    if (watch.met_limit()) return DerivationWatch::Describe();
    Arguments bound = call.arguments;
    const Expression& part = *FailingPart(*action.precondition, state, bound);
    return absl::StrCat("its precondition ", Quoted(world.Describe(part, bound)), " is ",
                        ToString(Evaluate(part, state, bound)), Evidence(part, state, bound, {}));
  }
  return WhyItBreaksInvariant(action, state, predicted).value_or("");
}

bool ForEachBreach(const Expression& invariant, const State& state, std::span<const Change> changes,
                   absl::FunctionRef<bool(const Breach&)> visit) {
  Breach breach;
  return VisitBreaches(invariant, state, changes, breach, visit);
}

std::string DescribeBreach(const Breach& breach, const State& before, const Changes& changes) {
  return absl::StrCat("the invariant ",
                      Quoted(before.world().Describe(*breach.condition, breach.bound)),
                      breach.false_already ? " was moved further from true" : " was broken",
                      Evidence(*breach.condition, before, breach.bound, changes, "went"));
}

std::optional<std::string> WhyItBreaksInvariant(const Action& action, const State& state,
                                                const Changes& predicted) {
  const DerivationWatch watch;
  const std::optional<Breach> breach = FindBreach(action, state, predicted);
  if (watch.met_limit()) return DerivationWatch::Describe();
  if (!breach) return std::nullopt;
  const std::string invariant = Quoted(state.world().Describe(*breach->condition, breach->bound));
  return absl::StrCat(breach->false_already
                          ? "it would move the invariant " + invariant + " further from true"
                          : "it would break the invariant " + invariant,
                      Evidence(*breach->condition, state, breach->bound, predicted));
}

}  // namespace surefoot
