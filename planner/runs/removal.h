// Removing objects from an instance.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/runs/memory.h"
#include "planner/runs/records.h"
#include "planner/semantics/state.h"

namespace surefoot {

struct RemovalFacts {
  const State& state;
  const Memory& memory;
  const std::vector<Goal>& goals;
  std::span<const KeptDoubt> doubts;
  std::span<const v1::Doubt* const> steps_out;
};

// The instance without the objects. Its ids and slots are as they were.
struct Removal {
  State state;
  Memory memory;
  NameSet objects;                // Those that it had. If none, nothing has changed.
  std::vector<Slot> entries;      // Those that were set.
  std::vector<v1::Doubt> doubts;  // Those that name one, and block no run. They go too.
};

// Names that are no object are ignored. The error is OBJECT_IN_USE, or INVALID_REQUEST for an
// object of the role's.
absl::StatusOr<Removal> RemoveObjects(std::span<const std::string> names,
                                      const RemovalFacts& instance);

// An object that the goal names and the world does not have, or null.
const std::string* FindAbsentObject(const Goal& goal, const World& world);

}  // namespace surefoot
