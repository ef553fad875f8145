#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/expressions/value.h"
#include "planner/roles/slot_values.h"
#include "planner/semantics/world.h"

namespace surefoot {

struct Change {
  Slot slot;
  Value value;
};

// Each slot at most once.
using Changes = absl::InlinedVector<Change, 4>;

// The values of a world's slots. A copy is cheap, and may be used on another thread.
class State : public SlotValues {
 public:
  // The role's initial state.
  explicit State(std::shared_ptr<const World> world)
      : SlotValues(world->role().initial_values), world_(std::move(world)) {}

  const World& world() const { return *world_; }
  const std::shared_ptr<const World>& shared_world() const { return world_; }
  // Keeps its values. Requires a world with the same variables, and all of this one's objects.
  void MoveTo(std::shared_ptr<const World> world) {
    ResetStamp();
    world_ = std::move(world);
  }

  // Moves to a world without these objects, and returns the entries that have gone with them.
  // Requires added objects, each once. It takes a look at every entry.
  std::vector<Slot> RemoveObjects(std::span<const ObjectId> removed);
  // The same values in a world without holes, and so under other ids and slots.
  absl::StatusOr<State> Renumbered() const;

  void Apply(const Changes& changes) {
    for (const auto& [slot, value] : changes) Set(slot, value);
  }

  // Visits every slot that it has, in order.
  void ForEach(Visitor visit) const;

  // The memory that it does not share with the role. Its world is not counted.
  size_t bytes() const { return BytesApartFrom(world_->role().initial_values); }

 private:
  std::shared_ptr<const World> world_;
};

}  // namespace surefoot
