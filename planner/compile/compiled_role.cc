#include "planner/compile/compiled_role.h"

#include <algorithm>
#include <tuple>

#include "planner/compile/task/compile_task.h"
#include "planner/planning/upkeep.h"

namespace surefoot::search {
namespace {

// Tasks are dropped once they come to this much, in units of some 30 bytes.
constexpr int64_t kMostTasksSize = 500'000;

}  // namespace

CompiledRole::Scratch::Scratch(const CompiledRole& compiled, const State& original)
    : compiled_(compiled) {
  // With objects, folding hides some of the slots that expressions read.
  if (original.world().role().vocabulary.types.empty()) {
    const std::lock_guard lock(compiled.mutex_);
    if (!compiled.spare_states_.empty()) {
      state_ = std::move(compiled.spare_states_.back());
      compiled.spare_states_.pop_back();
    }
  }
  if (state_ == nullptr) {
    state_ = std::make_unique<State>(original);
    return;
  }
  for (const ModelVariable& variable : compiled.model_.variables) {
    state_->CopyVariable(variable.slot, original);
  }
}

CompiledRole::Scratch::~Scratch() {
  if (!state_->world().role().vocabulary.types.empty()) return;
  const std::lock_guard lock(compiled_.mutex_);
  compiled_.spare_states_.push_back(std::move(state_));
}

CompiledRole::CompiledRole(const Role& role, std::shared_ptr<const std::vector<Goal>> goals,
                           Model model)
    : goals_(std::move(goals)),
      model_(std::move(model)),
      upkeep_(FindUpkeepCalls(role, *goals_, model_.calls)) {}

CallId CompiledRole::Find(const Call& call) const {
  const auto key = [](const Call& one) { return std::tie(one.action, one.arguments); };
  const auto found = std::ranges::lower_bound(model_.calls, key(call), std::less(), key);
  return found != model_.calls.end() && *found == call ? found - model_.calls.begin() : kNone;
}

std::shared_ptr<const Task> CompiledRole::TaskFor(const GoalSet& goals,
                                                  std::span<const CallId> banned,
                                                  Budget& budget) const {
  const bool is_whole = goals.size() == goals_->size() && banned.empty();
  if (const Task* whole = is_whole ? whole_.load(std::memory_order_acquire) : nullptr) {
    return {std::shared_ptr<void>(), whole};
  }
  GoalSet key = goals;
  key.push_back(kNone);
  key.insert(key.end(), banned.begin(), banned.end());
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = tasks_.find(key); found != tasks_.end()) return found->second;
  }
  std::shared_ptr<const Task> task =
      CompileTask(model_, goals, FindRelevance(model_, goals, banned, budget), budget);
  if (task == nullptr) return nullptr;
  const std::lock_guard lock(mutex_);
  if (is_whole && whole_owner_ == nullptr) {
    whole_owner_ = task;
    whole_.store(task.get(), std::memory_order_release);
  }
  if (is_whole) return task;
  const int64_t size = 100 + task->relaxation_size + std::ssize(model_.variables);
  tasks_size_ += size;
  if (tasks_size_ > kMostTasksSize) {
    tasks_.clear();
    tasks_size_ = size;
  }
  tasks_.emplace(std::move(key), task);
  return task;
}

}  // namespace surefoot::search
