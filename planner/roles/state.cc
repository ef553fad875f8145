#include "planner/roles/state.h"

#include <algorithm>
#include <utility>

namespace surefoot {

State::State(std::shared_ptr<const World> world)
    : world_(std::move(world)),
      entries_(world_->initial_entries().begin(), world_->initial_entries().end()) {
  const std::vector<Variable>& variables = world_->role().vocabulary.variables;
  plain_.reserve(variables.size());
  for (const Variable& variable : variables) plain_.push_back(variable.initial);
}

const Value& State::GetEntry(Slot slot) const {
  const auto found = entries_.find(slot);
  return found == entries_.end() ? world_->VariableOf(slot).initial : found->second;
}

void State::Apply(const Changes& changes) {
  for (const auto& [slot, value] : changes) {
    (slot < std::ssize(plain_) ? plain_[slot] : entries_[slot]) = value;
  }
}

void State::ForEach(absl::FunctionRef<void(Slot, const Value&)> visit) const {
  const std::vector<Variable>& variables = world_->role().vocabulary.variables;
  for (Slot slot = 0; slot < std::ssize(plain_); ++slot) {
    if (variables[slot].keys.empty()) visit(slot, plain_[slot]);
  }
  std::vector<std::pair<Slot, const Value*>> sorted;
  sorted.reserve(entries_.size());
  for (const auto& [slot, value] : entries_) sorted.emplace_back(slot, &value);
  std::ranges::sort(sorted);
  for (const auto& [slot, value] : sorted) visit(slot, *value);
}

}  // namespace surefoot
