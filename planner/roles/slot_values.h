#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "planner/base/content_stamp.h"
#include "planner/base/copy_on_write.h"
#include "planner/base/shared_shards.h"
#include "planner/expressions/value.h"
#include "planner/roles/slots.h"

namespace surefoot {

// A value for every slot of a role. Entries of keyed variables take room only once set.
//
// Copies share their values, a page at a time, until one of them writes. So an instance, a run or
// a search can have its own copy of a large state for the price of what it changes. Each copy may
// be used on another thread.
class SlotValues {
 public:
  using Visitor = absl::FunctionRef<void(Slot, const Value&)>;

  SlotValues() = default;
  // With the variables' initial values.
  explicit SlotValues(std::span<const Variable> variables);

  // Valid until the next change.
  const Value& Get(Slot slot) const {
    return slot.is_entry() ? GetEntry(slot) : GetVariable(slot.variable());
  }
  // Requires a value that fits the slot.
  void Set(Slot slot, Value value) {
    stamp_.Reset();
    Value& place = Place(slot);
    if (place.is_string() || value.is_string()) CountText(place, value);
    place = std::move(value);
  }

  // Requires an entry that is set, and gives it its initial value and no room.
  void Erase(Slot entry);

  // Whether the slot is a plain variable, or an entry that was ever set.
  bool Has(Slot slot) const { return !slot.is_entry() || entries_.Find(slot) != nullptr; }
  // How many values it holds, and the length of the strings among them.
  size_t size() const { return variables_ + entries_.size(); }
  size_t text_bytes() const { return text_bytes_; }
  // The memory of the pages that `other` does not share, and of the text that it has more.
  size_t BytesApartFrom(const SlotValues& other) const;

  // Visits the entries that were ever set, in no order.
  void ForEachEntry(Visitor visit) const;
  // Visits, in no order, its values that differ from those of `other`, which is of the same role.
  // What the two share costs nothing.
  void ForEachDifference(const SlotValues& other, Visitor visit) const;

  // Copies with the same stamp have the same values.
  uint64_t stamp() const { return stamp_.Get(); }

 protected:
  void ResetStamp() { stamp_.Reset(); }

 private:
  static constexpr unsigned kPageSize = 128;

  struct ShardHash {
    size_t operator()(Slot slot) const { return slot.NeighbourhoodHash(); }
    size_t operator()(const std::pair<const Slot, Value>& entry) const {
      return entry.first.NeighbourhoodHash();
    }
  };

  const Value& GetVariable(VariableId variable) const {
    return (*pages_[variable / kPageSize])[variable % kPageSize];
  }
  const Value& GetEntry(Slot slot) const;
  // Where to write the slot's value.
  Value& Place(Slot slot) {
    if (slot.is_entry()) return PlaceEntry(slot);
    return pages_[slot.variable() / kPageSize].Write()[slot.variable() % kPageSize];
  }
  Value& PlaceEntry(Slot slot);
  void CountText(const Value& before, const Value& after);

  ContentStamp stamp_;
  size_t variables_ = 0;
  size_t strings_ = 0;
  size_t text_bytes_ = 0;
  // By VariableId. A keyed variable's value is that of its entries that were never set.
  absl::InlinedVector<CopyOnWrite<std::vector<Value>>, 1> pages_;
  SharedShards<absl::flat_hash_map<Slot, Value>, ShardHash> entries_;
};

}  // namespace surefoot
