// A role in which nothing is left to be found out, so that search can plan with it.
//
// An observing action becomes one *variant* for each set of values that it may be assumed to find:
// the optimistic determinization. The variables, slots and objects are those of the original.

#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/compile/compiler.h"

namespace surefoot::search {

// What a plain role has beside the variants.
struct Determinization {
  struct Surcharge {
    Call call;
    double cost = 0;
  };

  std::shared_ptr<const std::vector<Goal>> goals;  // Null means the role's.
  // Values that come from outside, each by a free action of its own: those of these slots while
  // they are unknown, and those of all external variables at any time.
  std::vector<Slot> awaited;
  bool externals = false;
  std::vector<Surcharge> surcharges;
};

class PlainRole {
 public:
  // How the plain role stands for the values that a variable may turn out to have.
  enum class Assumed : uint8_t {
    kNever,
    kUnread,   // Only whether it is known matters.
    kExactly,  // By all the values that could matter.
    kRoughly,  // By some, so the lack of a plan proves nothing.
  };

  // The error is that of World::Create.
  static absl::StatusOr<std::shared_ptr<const PlainRole>> Create(const World& original,
                                                                 const Determinization& wanted);
  PlainRole(std::shared_ptr<const World> world, std::vector<ActionId> origins,
            std::vector<Assumed> assumed);

  const std::shared_ptr<const World>& world() const { return world_; }
  const Compiler& compiler() const { return compiler_; }
  Assumed HowAssumed(VariableId variable) const { return assumed_[variable]; }
  // The original's action. Nothing for one that brings a value from outside.
  std::optional<ActionId> OriginOf(ActionId action) const;
  std::vector<ActionId> VariantsOf(ActionId original) const;

  size_t bytes() const { return bytes_ + compiler_.bytes(); }

 private:
  const std::shared_ptr<const World> world_;
  const Compiler compiler_;
  const std::vector<ActionId> origins_;  // By action, ascending. Those from outside come after.
  const std::vector<Assumed> assumed_;   // By variable.
  const size_t bytes_;
};

// The plain roles of one world, of which it keeps the last few. Thread-safe.
class PlainRoles {
 public:
  absl::StatusOr<std::shared_ptr<const PlainRole>> Get(const World& original,
                                                       const Determinization& wanted) const;
  size_t bytes() const;

 private:
  struct Entry {
    Determinization wanted;
    std::shared_ptr<const PlainRole> role;
  };

  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;  // The most recently used first.
};

}  // namespace surefoot::search
