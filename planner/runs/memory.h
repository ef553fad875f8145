// What an instance remembers beside its state. proto/surefoot/v1/memory.proto describes the
// entries.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/base/copy_on_write.h"
#include "surefoot/v1/memory.pb.h"

namespace surefoot {

// The entries, oldest first. Copies share them, and each copy may be used on another thread. An
// empty memory costs nothing.
class Memory {
 public:
  // Names an entry for as long as it is kept. Later entries have higher numbers.
  enum class Number : int64_t {};

  struct Entry {
    Number number{};
    std::shared_ptr<const v1::MemoryEntry> record;
  };

  Memory() = default;
  // Requires the entries in the order of their numbers.
  explicit Memory(std::vector<Entry> entries);

  bool empty() const { return entries().empty(); }
  // Valid until the next change. To change entries while going through them, go through a copy.
  std::span<const Entry> entries() const {
    return entries_.empty() ? std::span<const Entry>() : *entries_;
  }
  // The size of the entries as stored.
  size_t bytes() const { return bytes_; }

  void Add(v1::MemoryEntry record);
  // These two require an entry with that number.
  void Replace(Number number, v1::MemoryEntry record);
  void Erase(Number number);
  // It stays an unchanged copy if no entry matches.
  void EraseIf(absl::FunctionRef<bool(const v1::MemoryEntry&)> matches);

  // True if one is an unchanged copy of the other.
  bool SharesWith(const Memory& other) const { return entries_.SharesWith(other.entries_); }
  // The entries that are new or replaced since `earlier` and, with no record, those that are gone.
  std::vector<Entry> ChangesSince(const Memory& earlier) const;

 private:
  CopyOnWrite<std::vector<Entry>> entries_;
  size_t bytes_ = 0;
};

}  // namespace surefoot
