#include "planner/compile/compiled_role.h"

#include <algorithm>
#include <tuple>

#include "planner/compile/task/compile_task.h"
#include "planner/compile/upkeep.h"

namespace surefoot::search {
namespace {

// Tasks are dropped once they come to this much.
constexpr size_t kMostTasksBytes = size_t{16} << 20;

// In the end it shares nothing with the state that it was copied from.
size_t SpareStateBytes(const State& state) {
  return sizeof(State) + state.size() * sizeof(Value) + state.text_bytes();
}

}  // namespace

CompiledRole::Scratch::Scratch(const CompiledRole& compiled, const State& original)
    : compiled_(compiled) {
  // With objects, folding hides some of the slots that expressions read.
  if (original.world().role().vocabulary.types.empty()) {
    const std::lock_guard lock(compiled.mutex_);
    if (!compiled.spare_states_.empty()) {
      state_ = std::move(compiled.spare_states_.back());
      compiled.spare_states_.pop_back();
      compiled.bytes_ -= SpareStateBytes(*state_);
    }
  }
  if (state_ == nullptr) {
    state_ = std::make_unique<State>(original);
    return;
  }
  for (const ModelVariable& variable : compiled.model_.variables) {
    state_->Set(variable.slot, original.Get(variable.slot));
  }
}

CompiledRole::Scratch::~Scratch() {
  if (!state_->world().role().vocabulary.types.empty()) return;
  const std::lock_guard lock(compiled_.mutex_);
  compiled_.bytes_ += SpareStateBytes(*state_);
  compiled_.spare_states_.push_back(std::move(state_));
}

CompiledRole::CompiledRole(const Role& role, std::shared_ptr<const std::vector<Goal>> goals,
                           Model model)
    : goals_(std::move(goals)),
      model_(std::move(model)),
      upkeep_(FindUpkeepCalls(role, *goals_, model_.calls)),
      bytes_(sizeof(CompiledRole) + HeapBytes(model_, upkeep_)) {}

CallId CompiledRole::Find(const Call& call) const {
  const auto key = [](const Call& one) { return std::tie(one.action, one.arguments); };
  const auto found = std::ranges::lower_bound(model_.calls, key(call), std::less(), key);
  if (found == model_.calls.end() || *found != call) return kNone;
  return CallId(found - model_.calls.begin());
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
  const size_t bytes = sizeof(Task) + HeapBytes(*task, key);
  const std::lock_guard lock(mutex_);
  if (is_whole && whole_owner_ == nullptr) {
    bytes_ += bytes;
    whole_owner_ = task;
    whole_.store(task.get(), std::memory_order_release);
  }
  if (is_whole) return task;
  if (tasks_bytes_ + bytes > kMostTasksBytes) {
    tasks_.clear();
    bytes_ -= std::exchange(tasks_bytes_, 0);
  }
  if (tasks_.emplace(std::move(key), task).second) {
    tasks_bytes_ += bytes;
    bytes_ += bytes;
  }
  return task;
}

}  // namespace surefoot::search
