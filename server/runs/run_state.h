#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/instances/instance.h"

namespace surefoot::server {

// An instance's state as a run sees it. That is the instance's own, until its role gets a new
// version or its objects are renumbered: a run keeps the version and the ids that it started with,
// so from then on values are translated.
class RunState {
 public:
  explicit RunState(InstancePtr instance) : role_(instance->role), instance_(std::move(instance)) {}

  struct News {
    std::vector<Slot> changed;
    // An error if the run's version of the role cannot take the new objects. The run must end.
    absl::Status fit;
  };

  // Moves on to what others have made of the instance.
  News CatchUp(const InstancePtr& now);
  // Moves on to the instance that the run's own `changes` have led to.
  void Follow(InstancePtr next, const Changes& changes);

  const State& state() const { return translated_ ? *translated_ : instance_->state; }
  const RolePtr& role() const { return role_; }
  const InstancePtr& instance() const { return instance_; }
  bool is_translated() const { return translated_.has_value(); }

 private:
  RolePtr role_;
  InstancePtr instance_;
  std::optional<State> translated_;
};

}  // namespace surefoot::server
