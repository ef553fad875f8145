#include "planner/roles/state.h"

#include <algorithm>
#include <utility>

namespace surefoot {
namespace {

// Letting go of the extra reference puts the caller's writes after the last reads of a copy that
// another thread has just destroyed. A bare use_count() would not.
template <typename Part>
bool IsShared(const std::shared_ptr<Part>& part) {
  return std::shared_ptr<Part>(part).use_count() > 2;
}

}  // namespace

State::State(std::shared_ptr<const World> world)
    : world_(std::move(world)),
      variables_(static_cast<Slot>(world_->role().vocabulary.variables.size())) {
  const std::vector<Variable>& variables = world_->role().vocabulary.variables;
  for (Slot slot = 0; slot < variables_; ++slot) {
    if (slot % kPageSize == 0) pages_.push_back(std::make_shared<Value[]>(PageSize(pages_.size())));
    pages_.back()[slot % kPageSize] = variables[slot].initial;
  }
  for (const auto& [slot, value] : world_->initial_entries()) Set(slot, value);
}

void State::Set(Slot slot, Value value) {
  if (slot < variables_) {
    std::shared_ptr<Value[]>& page = pages_[slot >> kPageBits];
    if (IsShared(page)) {
      const Slot size = PageSize(slot >> kPageBits);
      auto own = std::make_shared<Value[]>(size);
      std::copy_n(page.get(), size, own.get());
      page = std::move(own);
    }
    page[slot % kPageSize] = std::move(value);
    return;
  }
  if (entries_ >= 4 * shards_.size() * shards_.size()) AddShards();
  std::shared_ptr<Entries>& shard = shards_[ShardOf(slot)];
  if (!shard || IsShared(shard)) shard = std::make_shared<Entries>(Shard(ShardOf(slot)));
  if (shard->insert_or_assign(slot, std::move(value)).second) ++entries_;
}

void State::Apply(const Changes& changes) {
  for (const auto& [slot, value] : changes) Set(slot, value);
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
    if (pages_[i] == other.pages_[i]) continue;
    const Slot first = static_cast<Slot>(i) * kPageSize;
    for (Slot slot = first; slot < first + PageSize(i); ++slot) compare(slot, Get(slot));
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
  return index < shards_.size() && shards_[index] ? *shards_[index] : none;
}

void State::AddShards() {
  const size_t count = std::max<size_t>(4, 4 * shards_.size());
  for (const auto& old : std::exchange(shards_, std::vector<std::shared_ptr<Entries>>(count))) {
    if (!old) continue;
    for (const auto& entry : *old) {
      std::shared_ptr<Entries>& shard = shards_[ShardOf(entry.first)];
      if (!shard) shard = std::make_shared<Entries>();
      shard->insert(entry);
    }
  }
}

Slot State::PageSize(size_t page) const {
  return std::min(kPageSize, variables_ - static_cast<Slot>(page) * kPageSize);
}

}  // namespace surefoot
