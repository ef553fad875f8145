#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "planner/expressions/value.h"
#include "planner/roles/world.h"

namespace surefoot {

struct Change {
  Slot slot = 0;
  Value value;
};

// Each slot at most once.
using Changes = absl::InlinedVector<Change, 4>;

// A value for every slot of a world. Entries of keyed variables take room only once set.
class State {
 public:
  // The role's initial state.
  explicit State(std::shared_ptr<const World> world);

  const World& world() const { return *world_; }
  const std::shared_ptr<const World>& shared_world() const { return world_; }

  const Value& Get(Slot slot) const {
    return slot < std::ssize(plain_) ? plain_[slot] : GetEntry(slot);
  }
  // Requires a value that fits the slot.
  void Set(Slot slot, Value value) {
    (slot < std::ssize(plain_) ? plain_[slot] : entries_[slot]) = std::move(value);
  }
  void Apply(const Changes& changes);

  // Visits every plain variable, and every entry that was ever set, in the order of their slots.
  void ForEach(absl::FunctionRef<void(Slot, const Value&)> visit) const;
  // How many values it holds, as a measure of its memory.
  size_t size() const { return plain_.size() + entries_.size(); }
  // The entries that were set, in no order.
  const absl::flat_hash_map<Slot, Value>& entries() const { return entries_; }

 private:
  const Value& GetEntry(Slot slot) const;

  std::shared_ptr<const World> world_;
  std::vector<Value> plain_;
  absl::flat_hash_map<Slot, Value> entries_;
};

}  // namespace surefoot
