#include "planner/runs/undone.h"

#include <algorithm>
#include <utility>

#include "planner/runs/commitments.h"
#include "planner/runs/effects.h"
#include "planner/runs/footprint.h"

namespace surefoot {
namespace {

// False only if the changes cannot turn `node` away from `wanted`. It looks at the expression and
// not at objects, so most steps cost the same however many parts a goal has.
bool MayTurn(const Expression& node, bool wanted, const Changes& changes) {
  if (node.op == Op::kNot) return MayTurn(node.operands[0], !wanted, changes);
  if (node.op == Op::kAnd || node.op == Op::kOr || node.op == Op::kAll || node.op == Op::kAny) {
    return std::ranges::any_of(node.operands, [&](const Expression& operand) {
      return MayTurn(operand, wanted, changes);
    });
  }
  if (node.op != Op::kVariable) return MentionsAny(node, changes);
  const auto goes_against = [&](const Change& change) {
    return change.slot.variable() == node.index && change.value != Value::Bool(wanted);
  };
  return std::ranges::any_of(changes, goes_against) ||
         std::ranges::any_of(node.operands,
                             [&](const Expression& key) { return MentionsAny(key, changes); });
}

GoalPart PartOf(const v1::UndonePart& part) { return {part.goal(), part.condition()}; }

void DropSettled(std::span<const Goal> goals, const State& state, const Memory& memory,
                 std::vector<GoalPart>& parts) {
  DropRestored(goals, state, parts);
  const Commitments commitments(memory);
  std::erase_if(parts, [&](const GoalPart& part) {
    const std::optional<BoundGoal> found = FindRememberedGoal(goals, part.goal, state.world());
    return found &&
           ActivityOf(*found->goal, Evaluator(state, found->objects), commitments.Has(part.goal))
               .is_false();
  });
}

}  // namespace

void CollectUndone(const Goal& goal, const State& state, const Changes& predicted,
                   std::vector<GoalPart>& parts) {
  if (!MayTurn(goal.condition, true, predicted)) return;
  for (GoalPart& part : PartsUndoneBy(goal, state, predicted)) parts.push_back(std::move(part));
}

void RememberUndone(std::span<const GoalPart> parts, Memory& memory) {
  if (parts.empty()) return;
  const std::vector<GoalPart> known = UndoneParts(memory);
  for (const GoalPart& part : parts) {
    if (std::ranges::binary_search(known, part)) continue;
    v1::MemoryEntry record;
    record.mutable_undone()->set_goal(part.goal);
    record.mutable_undone()->set_condition(part.condition);
    memory.Add(std::move(record));
  }
}

std::vector<GoalPart> UndoneParts(const Memory& memory) {
  std::vector<GoalPart> parts;
  for (const auto& [number, record] : memory.entries()) {
    if (record->has_undone()) parts.push_back(PartOf(record->undone()));
  }
  std::ranges::sort(parts);
  return parts;
}

void ForgetRestored(std::span<const Goal> goals, const State& state, Memory& memory) {
  std::vector<GoalPart> down_now = UndoneParts(memory);
  if (down_now.empty()) return;
  std::vector<GoalPart> down_soon = down_now;
  DropSettled(goals, state, memory, down_now);
  if (down_now.size() == down_soon.size()) return;
  DropSettled(goals, ExpectedState(Expected::kAll, state, memory), memory, down_soon);

  const Memory before = memory;
  for (const auto& [number, record] : before.entries()) {
    if (!record->has_undone()) continue;
    const GoalPart part = PartOf(record->undone());
    const bool down =
        std::ranges::binary_search(down_now, part) || std::ranges::binary_search(down_soon, part);
    if (!down && HasGoal(goals, state.world().role(), part.goal)) memory.Erase(number);
  }
}

}  // namespace surefoot
