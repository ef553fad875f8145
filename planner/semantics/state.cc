#include "planner/semantics/state.h"

#include <algorithm>
#include <utility>

namespace surefoot {

State::State(std::shared_ptr<const World> world)
    : world_(std::move(world)),
      variables_(static_cast<Slot>(world_->role().vocabulary.variables.size())) {
  const std::vector<Variable>& variables = world_->role().vocabulary.variables;
  for (Slot slot = 0; slot < variables_; ++slot) {
    if (slot % kPageSize == 0) {
      pages_.emplace_back().Write().reserve(std::min(kPageSize, variables_ - slot));
    }
    pages_.back().Write().push_back(variables[slot].initial);
  }
  for (const auto& [slot, value] : world_->initial_entries()) Set(slot, value);
}

Value& State::PlaceEntry(Slot slot) {
  if (entries_ >= 4 * shards_.size() * shards_.size()) AddShards();
  const auto [entry, is_new] = shards_[ShardOf(slot)].Write().try_emplace(slot);
  if (is_new) ++entries_;
  return entry->second;
}

void State::ForEach(Visitor visit) const {
  const std::vector<Variable>& variables = world_->role().vocabulary.variables;
  for (Slot slot = 0; slot < variables_; ++slot) {
    if (variables[slot].keys.empty()) visit(slot, Get(slot));
  }
  std::vector<std::pair<Slot, const Value*>> sorted;
  sorted.reserve(entries_);
  ForEachEntry([&](Slot slot, const Value& value) { sorted.emplace_back(slot, &value); });
  std::ranges::sort(sorted);
  for (const auto& [slot, value] : sorted) visit(slot, *value);
}

void State::ForEachEntry(Visitor visit) const {
  for (size_t i = 0; i < shards_.size(); ++i) {
    for (const auto& [slot, value] : Shard(i)) visit(slot, value);
  }
}

void State::ForEachDifference(const State& other, Visitor visit) const {
  const auto compare = [&](Slot slot, const Value& value) {
    if (value != other.Get(slot)) visit(slot, value);
  };
  for (size_t i = 0; i < pages_.size(); ++i) {
    if (pages_[i].SharesWith(other.pages_[i])) continue;
    Slot slot = static_cast<Slot>(i) * kPageSize;
    for (const Value& value : *pages_[i]) compare(slot++, value);
  }
  for (size_t i = 0; i < std::max(shards_.size(), other.shards_.size()); ++i) {
    if (&Shard(i) == &other.Shard(i)) continue;
    for (const auto& [slot, value] : Shard(i)) compare(slot, value);
    for (const auto& [slot, value] : other.Shard(i)) {
      if (!Has(slot)) compare(slot, GetEntry(slot));
    }
  }
}

const Value* State::FindEntry(Slot slot) const {
  const Entries& shard = Shard(ShardOf(slot));
  const auto found = shard.find(slot);
  return found == shard.end() ? nullptr : &found->second;
}

const Value& State::GetEntry(Slot slot) const {
  const Value* const value = FindEntry(slot);
  return value != nullptr ? *value : world_->VariableOf(slot).initial;
}

// Neighbours stay together, since they tend to change together.
size_t State::ShardOf(Slot slot) const {
  return (static_cast<uint64_t>(slot >> 3) * 0x9E3779B97F4A7C15 >> 32) & (shards_.size() - 1);
}

const State::Entries& State::Shard(size_t index) const {
  static const Entries& none = *new Entries;
  return index < shards_.size() && !shards_[index].empty() ? *shards_[index] : none;
}

void State::AddShards() {
  const size_t count = std::max<size_t>(4, 4 * shards_.size());
  for (const auto& old : std::exchange(shards_, std::vector<CopyOnWrite<Entries>>(count))) {
    if (old.empty()) continue;
    for (const auto& entry : *old) shards_[ShardOf(entry.first)].Write().insert(entry);
  }
}

}  // namespace surefoot
