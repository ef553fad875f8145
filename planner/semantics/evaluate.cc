// Values, costs and predictions. The guard is in guard.cc.

#include "planner/semantics/evaluate.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "planner/base/lists.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

// One assignment, made in one place.
struct SlotWrite {
  Slot slot;
  int order = 0;             // Doubles must add up in the same order every time.
  std::optional<Op> update;  // kAdd or kSubtract, if `value` is an amount.
  Scalar value;
};
using SlotWrites = absl::InlinedVector<SlotWrite, 8>;

void AddWrite(SlotWrites& writes, Slot slot, Scalar value, std::optional<Op> update = {}) {
  writes.push_back({slot, static_cast<int>(writes.size()), update, value});
}

// Makes unknown every entry that `target` could mean, given the `keys` chosen so far.
void WriteUnknowns(const Expression& target, const Evaluator& evaluator, const World& world,
                   Arguments& keys, SlotWrites& writes) {
  if (keys.size() == target.operands.size()) {
    AddWrite(writes, world.SlotOf(target.index, keys), Scalar());
    return;
  }
  const Expression& key = target.operands[keys.size()];
  const auto choose = [&](ObjectId object) {
    keys.push_back(object);
    WriteUnknowns(target, evaluator, world, keys, writes);
    keys.pop_back();
  };
  if (const ObjectId known = evaluator.ObjectOf(key); known != kNoObject) return choose(known);
  std::ranges::for_each(world.ObjectsOf(key.object_type), choose);
}

void MakeAssignment(const Assignment& assignment, const State& state,
                    std::span<const ObjectId> bound, SlotWrites& writes) {
  const Evaluator evaluator(state, bound);
  const Scalar made =
      assignment.condition ? evaluator.Evaluate(*assignment.condition) : Scalar::Bool(true);
  if (made.is_false()) return;
  const std::optional<Slot> slot = evaluator.SlotOf(assignment.target);
  if (!slot) {
    Arguments keys;
    WriteUnknowns(assignment.target, evaluator, state.world(), keys, writes);
  } else if (!made.known()) {
    // It may or may not be made, which leaves the place unknown unless it would change nothing.
    const Scalar value = evaluator.Evaluate(assignment.value).WidenedTo(assignment.target.type);
    if (!Compare(Op::kEqual, value, Scalar::Of(state.Get(*slot))).is_true()) {
      AddWrite(writes, *slot, Scalar());
    }
  } else if (assignment.additive) {
    AddWrite(writes, *slot, evaluator.Evaluate(assignment.value.operands[1]), assignment.value.op);
  } else {
    Scalar value = evaluator.Evaluate(assignment.value).WidenedTo(assignment.target.type);
    if (value.is(Type::kString)) {
      const Variable& variable = state.world().role().vocabulary.variables[assignment.target.index];
      if (!variable.values.empty() && !variable.value_set.contains(value.as_string())) value = {};
    }
    AddWrite(writes, *slot, value);
  }
}

// What two assignments to one place leave there.
Scalar Reconcile(Scalar a, Scalar b) {
  if (a.is(Type::kBool) && b.is(Type::kBool)) return a.is_true() ? a : b;
  return Compare(Op::kEqual, a, b).is_true() ? a : Scalar();
}

// The outcome of all the `writes` to one slot.
Scalar CombineWrites(std::span<const SlotWrite> writes, const State& state) {
  std::optional<Scalar> assigned;
  std::optional<Scalar> sum;
  for (const SlotWrite& write : writes) {
    if (write.update) {
      const Scalar before = sum ? *sum : Scalar::Of(state.Get(write.slot));
      sum = Calculate(*write.update, before, write.value);
    } else {
      assigned = assigned ? Reconcile(*assigned, write.value) : write.value;
    }
  }
  if (assigned && sum) return Reconcile(*assigned, *sum);
  return assigned ? *assigned : sum.value_or(Scalar());
}

bool AssignsConstantToPlainVariable(const Assignment& one) {
  return one.value.op == Op::kConstant && one.value.type == one.target.type &&
         one.target.type != Type::kString && !one.condition && one.for_each.empty() &&
         one.target.operands.empty();
}

// The commonest postcondition: constants, for plain variables in the order of their slots. For any
// other it returns false, and leaves `changes` empty.
bool PredictConstants(const std::vector<Assignment>& postcondition, Changes& changes) {
  for (const Assignment& one : postcondition) {
    const bool in_order = changes.empty() || changes.back().slot.variable() < one.target.index;
    if (!in_order || !AssignsConstantToPlainVariable(one)) {
      changes.clear();
      return false;
    }
    Change& change = changes.emplace_back();
    change.slot = one.target.index;
    change.value = one.value.constant;
  }
  return true;
}

}  // namespace

Value Evaluate(const Expression& expression, const State& state,
               std::span<const ObjectId> arguments) {
  return Evaluator(state, arguments).Evaluate(expression).ToValue();
}

Changes Predict(const Call& call, const State& state) {
  return Predict(state.world().role().actions[call.action].postcondition, call.arguments, state);
}

Changes Predict(const std::vector<Assignment>& postcondition, const Arguments& arguments,
                const State& state) {
  const World& world = state.world();
  Changes changes;
  if (PredictConstants(postcondition, changes)) return changes;
  SlotWrites writes;
  for (const Assignment& assignment : postcondition) {
    if (assignment.for_each.empty()) {
      MakeAssignment(assignment, state, arguments, writes);
      continue;
    }
    Arguments bound = arguments;
    world.ForEachTuple(assignment.for_each, bound, [&] {
      MakeAssignment(assignment, state, bound, writes);
      return true;
    });
  }
  if (writes.size() > 1) {
    std::ranges::sort(writes, [](const SlotWrite& a, const SlotWrite& b) {
      return std::tie(a.slot, a.order) < std::tie(b.slot, b.order);
    });
  }
  for (size_t begin = 0, end = 0; begin < writes.size(); begin = end) {
    const Slot slot = writes[begin].slot;
    while (end < writes.size() && writes[end].slot == slot) ++end;
    changes.push_back({slot, CombineWrites({&writes[begin], end - begin}, state).ToValue()});
  }
  return changes;
}

std::vector<Slot> Observed(const Call& call, const State& state) {
  std::vector<Slot> slots;
  for (const Assignment& entries : state.world().role().actions[call.action].observes) {
    Arguments bound = call.arguments;
    state.world().ForEachTuple(entries.for_each, bound, [&] {
      const std::optional<Slot> slot = Evaluator(state, bound).SlotOf(entries.target);
      if (slot) slots.push_back(*slot);
      return true;
    });
  }
  SortUnique(slots);
  return slots;
}

Changes OutcomeOf(const Call& call, const State& state, Changes predicted) {
  const Action& action = state.world().role().actions[call.action];
  if (action.assumes.empty() && action.forgets.empty()) return predicted;
  // Of several changes to one slot, the first stays.
  Changes outcome = Forgotten(call, state);
  std::ranges::move(Predict(action.assumes, call.arguments, state), std::back_inserter(outcome));
  std::ranges::move(predicted, std::back_inserter(outcome));
  std::ranges::stable_sort(outcome, {}, &Change::slot);
  outcome.erase(std::ranges::unique(outcome, {}, &Change::slot).begin(), outcome.end());
  return outcome;
}

Changes Forgotten(const Call& call, const State& state) {
  return Predict(state.world().role().actions[call.action].forgets, call.arguments, state);
}

}  // namespace surefoot
