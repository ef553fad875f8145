#include "planner/runs/footprint.h"

#include <algorithm>
#include <optional>

#include "planner/expressions/reads.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

bool HasFixedKeys(const Expression& entry, const Arguments& bound) {
  return std::ranges::all_of(entry.operands, [&](const Expression& key) {
    return key.op == Op::kConstant || (key.op == Op::kBound && key.index < std::ssize(bound));
  });
}

}  // namespace

bool Mentions(const Expression& expression, VariableId variable) {
  return NodeReads(expression, variable) ||
         std::ranges::any_of(expression.operands, [&](const Expression& operand) {
           return Mentions(operand, variable);
         });
}

bool MentionsAny(const Expression& expression, const Changes& changes) {
  const auto is_of_it = [&](const Change& change) {
    return NodeReads(expression, change.slot.variable());
  };
  const bool is_name = expression.op == Op::kVariable || expression.op == Op::kDerived;
  return (is_name && std::ranges::any_of(changes, is_of_it)) ||
         std::ranges::any_of(expression.operands, [&](const Expression& operand) {
           return MentionsAny(operand, changes);
         });
}

void Footprint::Add(const Call& call, const State& state, Places& observed) {
  const Role& role = state.world().role();
  const Action& action = role.actions[call.action];
  const Arguments& bound = call.arguments;
  if (action.precondition) reads_.AddReads(*action.precondition, state, bound);
  reads_.AddReads(action.cost, state, bound);
  for (const auto* assignments : {&action.postcondition, &action.observes, &action.forgets}) {
    for (const Assignment& one : *assignments) {
      (assignments == &action.observes ? observed : writes_).Add(one.target, state, bound);
      for (const Expression& key : one.target.operands) reads_.AddReads(key, state, bound);
      if (one.condition) reads_.AddReads(*one.condition, state, bound);
      reads_.AddReads(one.value, state, bound);
    }
  }
  if (action.invariants.empty()) return;
  Places assigned;
  for (const Assignment& one : action.postcondition) assigned.Add(one.target, state, bound);
  for (const int invariant : action.invariants)
    AddInvariant(role.invariants[invariant], assigned, state);
}

// Of `all(…)`, only the parts for the objects whose entries the step assigns, where that is clear.
void Footprint::AddInvariant(const Expression& invariant, const Places& assigned,
                             const State& state) {
  const World& world = state.world();
  const auto is_read = [&](VariableId variable) { return Mentions(invariant, variable); };
  Arguments objects;
  bool by_object = invariant.op == Op::kAll && std::ranges::none_of(assigned.whole, is_read);
  for (const Slot slot : assigned.slots) {
    if (!by_object || !is_read(slot.variable())) continue;
    const size_t found = objects.size();
    for (const ObjectId key : slot.is_entry() ? world.KeysOf(slot) : Arguments()) {
      if (world.objects().Has(invariant.index, key)) objects.push_back(key);
    }
    by_object = objects.size() > found;
  }
  if (!by_object) return reads_.AddReads(invariant, state, {});
  for (const ObjectId object : objects) reads_.AddReads(invariant.operands[0], state, {object});
}

bool Footprint::IsTiedTo(const Footprint& other) const {
  return writes_.Overlaps(other.writes_) || writes_.Overlaps(other.reads_) ||
         reads_.Overlaps(other.writes_);
}

void Footprint::Places::Add(const Expression& variable, const State& state,
                            const Arguments& bound) {
  std::optional<Slot> slot;
  if (HasFixedKeys(variable, bound)) slot = Evaluator(state, bound).SlotOf(variable);
  variables.insert(variable.index);
  if (slot) {
    slots.insert(*slot);
  } else {
    whole.insert(variable.index);
  }
}

void Footprint::Places::AddReads(const Expression& expression, const State& state,
                                 const Arguments& bound) {
  ForEachNode(expression, [&](const Expression& node) {
    if (node.op == Op::kVariable) Add(node, state, bound);
    if (node.op != Op::kDerived) return;
    if (node.fact->inline_work && HasFixedKeys(node, bound)) {
      const std::optional<DerivedEntry> entry = Evaluator(state, bound).EntryOf(node);
      if (entry) return AddReads(node.fact->value, state, entry->arguments);
    }
    variables.insert(node.fact->reads.begin(), node.fact->reads.end());
    whole.insert(node.fact->reads.begin(), node.fact->reads.end());
  });
}

// It takes time by the size of this one, so the larger should be `other`.
bool Footprint::Places::Overlaps(const Places& other) const {
  return std::ranges::any_of(whole, [&](VariableId id) { return other.variables.contains(id); }) ||
         std::ranges::any_of(slots, [&](Slot slot) {
           return other.slots.contains(slot) || other.whole.contains(slot.variable());
         });
}

}  // namespace surefoot
