#include "planner/runs/memory.h"

#include <algorithm>
#include <utility>

#include "planner/base/assert.h"

namespace surefoot {
namespace {

auto Locate(std::vector<Memory::Entry>& entries, Memory::Number number) {
  const auto found = std::ranges::lower_bound(entries, number, {}, &Memory::Entry::number);
  SUREFOOT_ASSERT(found != entries.end() && found->number == number);
  return found;
}

}  // namespace

Memory::Memory(std::vector<Entry> entries) {
  for (const Entry& entry : entries) bytes_ += entry.record->ByteSizeLong();
  if (!entries.empty()) entries_.Write() = std::move(entries);
}

void Memory::Add(v1::MemoryEntry record) {
  const int64_t last = empty() ? 0 : static_cast<int64_t>(entries().back().number);
  bytes_ += record.ByteSizeLong();
  entries_.Write().push_back(
      {Number{last + 1}, std::make_shared<const v1::MemoryEntry>(std::move(record))});
}

void Memory::Replace(Number number, v1::MemoryEntry record) {
  Entry& entry = *Locate(entries_.Write(), number);
  bytes_ = bytes_ - entry.record->ByteSizeLong() + record.ByteSizeLong();
  entry.record = std::make_shared<const v1::MemoryEntry>(std::move(record));
}

void Memory::Erase(Number number) {
  std::vector<Entry>& entries = entries_.Write();
  const auto found = Locate(entries, number);
  bytes_ -= found->record->ByteSizeLong();
  entries.erase(found);
  if (entries.empty()) entries_ = {};
}

void Memory::EraseIf(absl::FunctionRef<bool(const v1::MemoryEntry&)> matches) {
  const auto first =
      std::ranges::find_if(entries(), [&](auto& one) { return matches(*one.record); });
  if (first == entries().end()) return;
  std::erase_if(entries_.Write(), [&, from = first->number](const Entry& entry) {
    if (entry.number < from || !matches(*entry.record)) return false;
    bytes_ -= entry.record->ByteSizeLong();
    return true;
  });
  if (entries().empty()) entries_ = {};
}

std::vector<Memory::Entry> Memory::ChangesSince(const Memory& earlier) const {
  std::vector<Entry> changes;
  if (SharesWith(earlier)) return changes;
  auto old = earlier.entries().begin();
  const auto old_end = earlier.entries().end();
  for (const Entry& entry : entries()) {
    for (; old != old_end && old->number < entry.number; ++old) changes.push_back({old->number});
    const bool was_there = old != old_end && old->number == entry.number;
    if (!was_there || old->record != entry.record) changes.push_back(entry);
    if (was_there) ++old;
  }
  for (; old != old_end; ++old) changes.push_back({old->number});
  return changes;
}

}  // namespace surefoot
