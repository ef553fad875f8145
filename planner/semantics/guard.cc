// The guard: whether a step is stale, and why.

#include <algorithm>

#include "absl/strings/str_cat.h"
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
  const Scalar held = before.Evaluate(node);
  breach.condition = &node;
  breach.false_already = held.is_false();
  if (!held.is_false() || !IsOrdering(node.op)) return !held.is_true() || visit(breach);
  const Expression& left = node.operands[0];
  const Expression& right = node.operands[1];
  return !MovesFurther(node.op, before.Evaluate(left), before.Evaluate(right), after.Evaluate(left),
                       after.Evaluate(right)) ||
         visit(breach);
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
                     const Changes& changes, const char* goes = "would go") {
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
      absl::StrAppend(&text, " ", goes, " from ", now, " to ", Abridged(ToString(change->value)));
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
  const std::optional<Breach> breach = FindBreach(action, state, predicted);
  if (!breach) return std::nullopt;
  const std::string invariant = Quoted(state.world().Describe(*breach->condition, breach->bound));
  return absl::StrCat(breach->false_already
                          ? "it would move the invariant " + invariant + " further from true"
                          : "it would break the invariant " + invariant,
                      Evidence(*breach->condition, state, breach->bound, predicted));
}

}  // namespace surefoot
