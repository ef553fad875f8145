// The guard: whether a step is stale, and why.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

// An invariant, or the part of one that counts as its own, that a step would break.
struct Breach {
  const Expression* condition = nullptr;
  Arguments bound;
  bool false_already = false;
};

bool FindBreachIn(const Expression& node, const State& state, std::span<const Change> changes,
                  Breach& breach) {
  if (node.op == Op::kAnd) {
    return std::ranges::any_of(node.operands, [&](const Expression& operand) {
      return FindBreachIn(operand, state, changes, breach);
    });
  }
  if (node.op == Op::kAll) {
    for (const ObjectId object : state.world().ObjectsOf(node.index)) {
      breach.bound.push_back(object);
      if (FindBreachIn(node.operands[0], state, changes, breach)) return true;
      breach.bound.pop_back();
    }
    return false;
  }
  const Evaluator after(state, breach.bound, changes);
  if (after.Evaluate(node).is_true()) return false;
  const Evaluator before(state, breach.bound);
  // `all(p if c)` is held as `!c || p`. For an object that stays chosen, `p` is the invariant.
  if (node.op == Op::kOr && node.operands.size() == 2 && !breach.bound.empty() &&
      before.Evaluate(node.operands[0]).is_false() && after.Evaluate(node.operands[0]).is_false()) {
    return FindBreachIn(node.operands[1], state, changes, breach);
  }
  const Scalar held = before.Evaluate(node);
  breach.condition = &node;
  breach.false_already = held.is_false();
  if (!held.is_false() || !IsOrdering(node.op)) return held.is_true();
  const Expression& left = node.operands[0];
  const Expression& right = node.operands[1];
  return MovesFurther(node.op, before.Evaluate(left), before.Evaluate(right), after.Evaluate(left),
                      after.Evaluate(right));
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
  Breach breach;
  for (const int invariant : action.invariants) {
    if (FindBreachIn(state.world().role().invariants[invariant], state, changes, breach)) {
      return breach;
    }
  }
  return std::nullopt;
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

// The first few slots that `node` reads outside quantifiers.
void CollectSlots(const Expression& node, const Evaluator& evaluator, std::vector<Slot>& slots) {
  constexpr size_t kShown = 6;
  if (node.op == Op::kAll || node.op == Op::kAny) return;
  for (const Expression& operand : node.operands) CollectSlots(operand, evaluator, slots);
  if (node.op != Op::kVariable || slots.size() == kShown) return;
  const std::optional<Slot> slot = evaluator.SlotOf(node);
  if (slot && std::ranges::find(slots, *slot) == slots.end()) slots.push_back(*slot);
}

// Such as " (ammo is 50, air would go from 1 to 0)".
std::string Evidence(const Expression& node, const State& state, const Arguments& bound,
                     const Changes& changes) {
  std::vector<Slot> slots;
  CollectSlots(node, Evaluator(state, bound), slots);
  std::string text;
  for (const Slot slot : slots) {
    absl::StrAppend(&text, text.empty() ? " (" : ", ", state.world().SlotName(slot));
    const std::string now = Abridged(ToString(state.Get(slot)));
    const auto* const change = std::ranges::find(changes, slot, &Change::slot);
    if (change == changes.end() || change->value == state.Get(slot)) {
      absl::StrAppend(&text, " is ", now);
    } else {
      absl::StrAppend(&text, " would go from ", now, " to ", Abridged(ToString(change->value)));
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
  return PreconditionFails(action, call, state) ||
         (!action.invariants.empty() && FindBreach(action, state, predicted));
}

std::string WhyStale(const Call& call, const State& state, const Changes& predicted) {
  const World& world = state.world();
  const Action& action = world.role().actions[call.action];
  if (PreconditionFails(action, call, state)) {
    Arguments bound = call.arguments;
    const Expression& part = *FailingPart(*action.precondition, state, bound);
    return absl::StrCat("its precondition ", Quoted(world.Describe(part, bound)), " is ",
                        ToString(Evaluate(part, state, bound)), Evidence(part, state, bound, {}));
  }
  const std::optional<Breach> breach = FindBreach(action, state, predicted);
  if (!breach) return "";
  const std::string invariant = Quoted(world.Describe(*breach->condition, breach->bound));
  return absl::StrCat(breach->false_already
                          ? "it would move the invariant " + invariant + " further from true"
                          : "it would break the invariant " + invariant,
                      Evidence(*breach->condition, state, breach->bound, predicted));
}

}  // namespace surefoot
