#include "planner/roles/slot_values.h"

#include <algorithm>

namespace surefoot {

SlotValues::SlotValues(std::span<const Variable> variables) : variables_(variables.size()) {
  for (size_t id = 0; id < variables_; ++id) {
    if (id % kPageSize == 0) {
      pages_.emplace_back().Write().resize(std::min<size_t>(kPageSize, variables_ - id));
    }
    Set(static_cast<VariableId>(id), variables[id].initial);
  }
}

const Value& SlotValues::GetEntry(Slot slot) const {
  const auto* const entry = entries_.Find(slot);
  return entry != nullptr ? entry->second : GetVariable(slot.variable());
}

Value& SlotValues::PlaceEntry(Slot slot) { return entries_.Insert({slot, Value()}).second; }

void SlotValues::Erase(Slot entry) {
  Set(entry, Value());
  entries_.Erase(entry);
}

void SlotValues::CountText(const Value& before, const Value& after) {
  if (before.is_string()) {
    --strings_;
    text_bytes_ -= before.as_string().size();
  }
  if (after.is_string()) {
    ++strings_;
    text_bytes_ += after.as_string().size();
  }
}

size_t SlotValues::BytesApartFrom(const SlotValues& other) const {
  size_t bytes = BlockBytes(pages_) + entries_.BytesApartFrom(other.entries_);
  for (size_t i = 0; i < pages_.size(); ++i) {
    if (i < other.pages_.size() && pages_[i].SharesWith(other.pages_[i])) continue;
    bytes += Allocated(sizeof(std::vector<Value>) + sizeof(int)) + BlockBytes(*pages_[i]);
  }
  const size_t text = text_bytes_ + strings_ * Value::kStringOverhead;
  return bytes + text - std::min(text, other.text_bytes_ + other.strings_ * Value::kStringOverhead);
}

void SlotValues::ForEachEntry(Visitor visit) const {
  for (size_t i = 0; i < entries_.shard_count(); ++i) {
    for (const auto& [slot, value] : entries_.Shard(i)) visit(slot, value);
  }
}

void SlotValues::ForEachDifference(const SlotValues& other, Visitor visit) const {
  const auto compare = [&](Slot slot, const Value& value) {
    if (value != other.Get(slot)) visit(slot, value);
  };
  for (size_t i = 0; i < pages_.size(); ++i) {
    if (pages_[i].SharesWith(other.pages_[i])) continue;
    auto variable = static_cast<VariableId>(i * kPageSize);
    for (const Value& value : *pages_[i]) compare(variable++, value);
  }
  for (size_t i = 0; i < std::max(entries_.shard_count(), other.entries_.shard_count()); ++i) {
    if (&entries_.Shard(i) == &other.entries_.Shard(i)) continue;
    for (const auto& [slot, value] : entries_.Shard(i)) compare(slot, value);
    for (const auto& [slot, value] : other.entries_.Shard(i)) {
      if (!Has(slot)) compare(slot, GetEntry(slot));
    }
  }
}

}  // namespace surefoot
