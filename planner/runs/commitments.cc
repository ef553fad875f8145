#include "planner/runs/commitments.h"

#include <algorithm>
#include <utility>

namespace surefoot {

Commitments::Commitments(Memory memory) : memory_(std::move(memory)) {
  for (const auto& [number, record] : memory_.entries()) {
    if (record->has_commitment()) names_.insert(record->commitment().goal());
  }
}

void Commit(const Goal& goal, Memory& memory) {
  v1::MemoryEntry record;
  record.mutable_commitment()->set_goal(goal.name);
  memory.Add(std::move(record));
}

std::vector<std::string> CommittedGoals(const Memory& memory) {
  std::vector<std::string> names;
  for (const auto& [number, record] : memory.entries()) {
    if (record->has_commitment()) names.push_back(record->commitment().goal());
  }
  std::ranges::sort(names);
  return names;
}

std::optional<BoundGoal> FindRememberedGoal(std::span<const Goal> goals, std::string_view name,
                                            const World& world) {
  std::optional<BoundGoal> found = FindGoal(goals, name, world);
  return found ? found : FindGoal(world.role().goals, name, world);
}

bool HasGoal(std::span<const Goal> goals, const Role& role, std::string_view name) {
  const auto is_it = [&](const Goal& goal) { return IsNameOf(goal, name); };
  return std::ranges::any_of(goals, is_it) || std::ranges::any_of(role.goals, is_it);
}

void EndCommitments(std::span<const Goal> goals, const State& state, Memory& memory) {
  memory.EraseIf([&](const v1::MemoryEntry& record) {
    if (!record.has_commitment()) return false;
    const std::string& name = record.commitment().goal();
    const std::optional<BoundGoal> found = FindRememberedGoal(goals, name, state.world());
    if (!found) return HasGoal(goals, state.world().role(), name);
    return !found->goal->when ||
           Evaluator(state, found->objects).Evaluate(found->goal->condition).is_true();
  });
}

}  // namespace surefoot
