#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/instances/instance.h"

namespace surefoot::server {

// Whether instances can pass from a role's current version to the next with their state unchanged.
// Every refusal is ROLE_INCOMPATIBLE, and names the instance and the cause. Immutable.
class RoleFit {
 public:
  // `current` is null if not even its variables pass today's checks. With `discard`, a value that
  // has no place in the next version is to be deleted, and is no reason to refuse it.
  RoleFit(RolePtr current, RolePtr next, bool discard);

  // Whether some value could lack a place. If not, only instances' own objects and goals matter.
  bool narrows() const { return narrows_; }
  // The initial values that the next version changes, as they were. An instance stores only the
  // values that have changed, so these must be stored for those that lack them.
  const std::vector<NamedValue>& pins() const { return pins_; }

  // What any instance would be refused for, and what any with a live run would.
  absl::Status CheckAny(const std::string& instance) const;
  absl::Status CheckRunning(const std::string& instance) const;
  // Returns the names of the values to delete. The rows need values only if the version narrows.
  absl::StatusOr<std::vector<std::string>> Check(const InstanceRows& rows) const;

 private:
  void CompareTypes();
  void CompareVariables();
  void CompareInitialValues();

  const RolePtr current_;
  const RolePtr next_;
  const bool discard_;
  bool narrows_ = false;
  std::string moved_default_;  // A keyed variable whose entries would change unless reported.
  std::vector<NamedValue> pins_;
  std::vector<NamedValue> placeless_pins_;
};

}  // namespace surefoot::server
