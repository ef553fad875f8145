#include "planner/runs/suspensions.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/base/times.h"
#include "planner/expressions/reads.h"
#include "planner/expressions/text.h"
#include "planner/runs/footprint.h"
#include "planner/runs/history.h"
#include "planner/semantics/evaluator.h"
#include "planner/semantics/invariants.h"

namespace surefoot {
namespace {

// Whether evaluating `node` may read the slot. An entry with an unknown key may be any, and so
// may one that a larger derived fact reads.
bool ReadsSlot(const Expression& node, const State& state, Arguments& bound, Slot slot) {
  if (IsQuantifier(node.op)) {
    return !state.world().ForEachTuple(std::span(&node.index, 1), bound, [&] {
      return !ReadsSlot(node.operands[0], state, bound, slot);
    });
  }
  if (node.op == Op::kDerived && NodeReads(node, slot.variable())) {
    std::optional<DerivedEntry> entry = Evaluator(state, bound).EntryOf(node);
    if (!entry || !node.fact->inline_work) return true;
    if (ReadsSlot(node.fact->value, state, entry->arguments, slot)) return true;
  }
  if (node.op == Op::kVariable && node.index == slot.variable() &&
      Evaluator(state, bound).SlotOf(node).value_or(slot) == slot) {
    return true;
  }
  return std::ranges::any_of(node.operands, [&](const Expression& operand) {
    return ReadsSlot(operand, state, bound, slot);
  });
}

// Whether a part of the invariant that reads the slot does not hold.
bool FailsOver(const Expression& node, const State& state, Arguments& bound, Slot slot) {
  if (node.op == Op::kAnd) {
    return std::ranges::any_of(node.operands, [&](const Expression& operand) {
      return FailsOver(operand, state, bound, slot);
    });
  }
  if (node.op == Op::kAll) {
    return !state.world().ForEachTuple(std::span(&node.index, 1), bound, [&] {
      return !FailsOver(node.operands[0], state, bound, slot);
    });
  }
  return !Evaluator(state, bound).Evaluate(node).is_true() && ReadsSlot(node, state, bound, slot);
}

std::string InvariantText(const Expression& invariant, const World& world) {
  return Clipped(world.Describe(invariant), kMaxMessageBytes);
}

// Whether the predicted variables alone leave a bound that was false further from true.
bool StepMovedFurther(const Breach& breach, const Movement& movement, const Changes& predicted) {
  Changes own;
  for (const Change& change : movement.changes) {
    if (FindChange(predicted, change.slot) != nullptr) own.push_back(change);
  }
  const Sides<Scalar> was = Evaluator(movement.before, breach.bound).SidesOf(*breach.condition);
  const Sides<Scalar> is = Evaluator(movement.before, breach.bound, own).SidesOf(*breach.condition);
  return MovesFurther(breach.condition->op, was.left, was.right, is.left, is.right);
}

// A slot that the breached part reads, and whose value in `state` is not the one among `values`.
std::optional<Slot> FindDeparture(const Breach& breach, const Changes& values, const State& state) {
  Arguments bound = breach.bound;
  for (const auto& [slot, value] : values) {
    if (state.Get(slot) != value && ReadsSlot(*breach.condition, state, bound, slot)) return slot;
  }
  return std::nullopt;
}

bool StillStands(const v1::Suspension& suspension, const State& state) {
  const World& world = state.world();
  const std::optional<Slot> slot = world.TryFindSlot(suspension.variable());
  if (!slot) return false;
  // If a new version of the role has reworded the invariant, any that reads the variable stands in.
  bool another_fails = false;
  for (const Expression& invariant : world.role().invariants) {
    if (!Mentions(invariant, slot->variable())) continue;
    Arguments bound;
    const bool fails = FailsOver(invariant, state, bound, *slot);
    if (InvariantText(invariant, world) == suspension.invariant()) return fails;
    another_fails |= fails;
  }
  return another_fails;
}

}  // namespace

std::vector<BrokenInvariant> FindBrokenInvariants(const Movement& movement,
                                                  const Changes& predicted) {
  const std::vector<Expression>& invariants = movement.after.world().role().invariants;
  std::vector<BrokenInvariant> all;
  for (int index = 0; index < std::ssize(invariants); ++index) {
    if (!MentionsAny(invariants[index], movement.changes)) continue;
    std::optional<BrokenInvariant> broken;
    ForEachBreach(invariants[index], movement.before, movement.changes, [&](const Breach& breach) {
      // A value that turns unknown breaks nothing.
      if (!Evaluator(movement.after, breach.bound).Evaluate(*breach.condition).is_false() ||
          (breach.false_already && !StepMovedFurther(breach, movement, predicted))) {
        return true;
      }
      const std::optional<Slot> culprit = FindDeparture(breach, predicted, movement.after);
      if (broken && !culprit) return true;
      const std::optional<Slot> changed = FindDeparture(breach, movement.changes, movement.before);
      broken = {.invariant = index,
                .slot = culprit.value_or(changed.value_or(movement.changes.front().slot)),
                .unpredicted = culprit.has_value(),
                .description = DescribeBreach(breach, movement.before, movement.changes)};
      return !culprit;
    });
    if (broken) all.push_back(*std::move(broken));
  }
  return all;
}

bool IsStillBroken(const BrokenInvariant& broken, const State& state) {
  Arguments bound;
  return FailsOver(state.world().role().invariants[broken.invariant], state, bound, broken.slot);
}

const Expression* FindFalseInvariant(const State& state) {
  for (const Expression& invariant : state.world().role().invariants) {
    if (Evaluator(state, {}).Evaluate(invariant).is_false()) return &invariant;
  }
  return nullptr;
}

void Suspend(const std::string& action, const BrokenInvariant& broken, const World& world,
             absl::Time now, Memory& memory) {
  v1::MemoryEntry record;
  v1::Suspension& suspension = *record.mutable_suspension();
  suspension.set_action(action);
  suspension.set_invariant(InvariantText(world.role().invariants[broken.invariant], world));
  suspension.set_variable(world.SlotName(broken.slot));
  WriteTime(now, *suspension.mutable_start_time());
  const auto is_same = [&](const Memory::Entry& entry) {
    const v1::Suspension& other = entry.record->suspension();
    return other.action() == action && other.variable() == suspension.variable() &&
           other.invariant() == suspension.invariant();
  };
  if (std::ranges::none_of(memory.entries(), is_same)) memory.Add(std::move(record));
}

const v1::Suspension* FindSuspension(const Action& action, const Memory& memory) {
  for (const auto& [number, record] : memory.entries()) {
    if (record->has_suspension() && record->suspension().action() == action.name) {
      return &record->suspension();
    }
  }
  return nullptr;
}

void LiftSuspensions(const State& state, Memory& memory) {
  const Memory before = memory;
  for (const auto& [number, record] : before.entries()) {
    if (record->has_suspension() && !StillStands(record->suspension(), state)) memory.Erase(number);
  }
}

}  // namespace surefoot
