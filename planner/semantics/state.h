#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "planner/base/copy_on_write.h"
#include "planner/expressions/value.h"
#include "planner/semantics/world.h"

namespace surefoot {

struct Change {
  Slot slot = 0;
  Value value;
};

// Each slot at most once.
using Changes = absl::InlinedVector<Change, 4>;

// A value for every slot of a world. Entries of keyed variables take room only once set.
//
// Copies share their values, a page at a time, until one of them writes. So a run or a search can
// have its own copy of a large state for the price of what it changes. Each copy may be used on
// another thread.
class State {
 public:
  using Visitor = absl::FunctionRef<void(Slot, const Value&)>;

  // The role's initial state.
  explicit State(std::shared_ptr<const World> world);

  const World& world() const { return *world_; }
  const std::shared_ptr<const World>& shared_world() const { return world_; }

  // Valid until the next change.
  const Value& Get(Slot slot) const {
    return slot < variables_ ? (*pages_[slot >> kPageBits])[slot & (kPageSize - 1)]
                             : GetEntry(slot);
  }
  // Requires a value that fits the slot.
  void Set(Slot slot, Value value) { Place(slot) = std::move(value); }
  // Takes a plain variable's value from a state of the same world.
  void CopyVariable(VariableId variable, const State& from) {
    Place(variable) = from.Get(variable);
  }
  void Apply(const Changes& changes) {
    for (const auto& [slot, value] : changes) Place(slot) = value;
  }

  // Whether the slot is a plain variable, or an entry that was ever set.
  bool Has(Slot slot) const { return slot < variables_ || FindEntry(slot) != nullptr; }
  // How many values it holds, as a measure of its memory.
  size_t size() const { return variables_ + entries_; }

  // Visits every slot that it has, in order.
  void ForEach(Visitor visit) const;
  // Visits the entries among those, in no order.
  void ForEachEntry(Visitor visit) const;
  // Visits, in no order, its values that differ from those of `other`, a state of the same world.
  // What the two share costs nothing.
  void ForEachDifference(const State& other, Visitor visit) const;

 private:
  using Entries = absl::flat_hash_map<Slot, Value>;
  static constexpr int kPageBits = 7;
  static constexpr Slot kPageSize = Slot{1} << kPageBits;

  // Where to write the slot's value.
  Value& Place(Slot slot) {
    return slot < variables_ ? pages_[slot >> kPageBits].Write()[slot & (kPageSize - 1)]
                             : PlaceEntry(slot);
  }
  Value& PlaceEntry(Slot slot);
  const Value* FindEntry(Slot slot) const;
  const Value& GetEntry(Slot slot) const;
  size_t ShardOf(Slot slot) const;
  const Entries& Shard(size_t index) const;
  void AddShards();

  std::shared_ptr<const World> world_;
  Slot variables_;
  size_t entries_ = 0;
  absl::InlinedVector<CopyOnWrite<std::vector<Value>>, 1> pages_;  // By VariableId.
  // A power of two near the square root of the entries, so that neither a copy of the list nor one
  // of a shard is large. Empty until used.
  std::vector<CopyOnWrite<Entries>> shards_;
};

}  // namespace surefoot
