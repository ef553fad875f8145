#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/base/budget.h"
#include "planner/compile/model/model.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

using GoalSet = absl::InlinedVector<int, 8>;

// All that requests share for one list of goals: the model, and the tasks compiled from it so
// far. Thread-safe.
class CompiledRole {
 public:
  // A copy of a state that may be changed. Only the slots of the model are copied, so that the
  // time does not follow the size of the role.
  class Scratch {
   public:
    Scratch(const CompiledRole& compiled, const State& original);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    State& operator*() const { return *state_; }
    State* operator->() const { return state_.get(); }

   private:
    const CompiledRole& compiled_;
    std::unique_ptr<State> state_;
  };

  CompiledRole(const Role& role, std::shared_ptr<const std::vector<Goal>> goals, Model model);

  // They are ground. Requests that share them may differ in `when` and `utility`.
  const std::vector<Goal>& goals() const { return *goals_; }
  const Model& model() const { return model_; }
  // By goal: the calls that fit the pattern of upkeep, in the order of declaration.
  const Lists<CallId>& upkeep() const { return upkeep_; }

  // Its memory, with the tasks compiled so far. The goals are not counted.
  size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

  // kNone for a call that cannot matter to the goals.
  CallId Find(const Call& call) const;

  // Both lists are ascending. The task must not outlive this. Null if the budget is interrupted.
  std::shared_ptr<const Task> TaskFor(const GoalSet& goals, std::span<const CallId> banned,
                                      Budget& budget) const;

 private:
  const std::shared_ptr<const std::vector<Goal>> goals_;
  const Model model_;
  const Lists<CallId> upkeep_;
  mutable std::atomic<size_t> bytes_;

  mutable std::mutex mutex_;
  // Most requests want only the task of all the goals, so it is kept for good and needs no lock.
  mutable std::atomic<const Task*> whole_ = nullptr;
  mutable std::shared_ptr<const Task> whole_owner_;
  // By the goals, then kNone, then the banned calls.
  mutable absl::flat_hash_map<GoalSet, std::shared_ptr<const Task>> tasks_;
  mutable size_t tasks_bytes_ = 0;
  mutable std::vector<std::unique_ptr<State>> spare_states_;
};

}  // namespace surefoot::search
