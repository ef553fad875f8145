// The goals with a `when` that an instance has set out for. Each stays active until it holds.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "planner/runs/memory.h"
#include "planner/semantics/goals.h"

namespace surefoot {

// Judges ground goals as an instance with this memory does.
class Commitments {
 public:
  explicit Commitments(Memory memory);

  bool AreThoseOf(const Memory& memory) const { return memory_.SharesWith(memory); }
  bool Has(std::string_view goal) const { return names_.contains(goal); }

  bool IsActive(const Goal& goal, const State& state) const {
    return !goal.when || ActivityOf(goal, Evaluator(state, {}), Has(goal.name)).is_true();
  }
  Scalar Truth(const Goal& goal, const State& state) const {
    return TruthOf(goal, Evaluator(state, {}), goal.when && Has(goal.name));
  }

 private:
  Memory memory_;
  absl::flat_hash_set<std::string_view> names_;  // They point into `memory_`.
};

void Commit(const Goal& goal, Memory& memory);
// Sorted.
std::vector<std::string> CommittedGoals(const Memory& memory);

// The declared goal that a memory entry names: among `goals`, or else the role's.
std::optional<BoundGoal> FindRememberedGoal(std::span<const Goal> goals, std::string_view name,
                                            const World& world);
// Whether either has such a goal, even if its object is gone. If not, a request may have brought
// it.
bool HasGoal(std::span<const Goal> goals, const Role& role, std::string_view name);

// Ends the commitments to goals that hold, or that have lost their object or their `when`.
void EndCommitments(std::span<const Goal> goals, const State& state, Memory& memory);

}  // namespace surefoot
