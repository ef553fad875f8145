#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/semantics/messages.h"
#include "server/catalog/role_catalog.h"
#include "server/store/instance_table.h"

namespace surefoot::server {

// A stored instance in memory, under the current version of its role.
struct Instance {
  // With the role's initial state. The error says what is wrong with the objects or the goals.
  // If `earlier` has the same role and definition, its compiled model is used again.
  static absl::StatusOr<Instance> Create(InstanceHead head, std::shared_ptr<const RoleVersion> role,
                                         v1::Instance definition,
                                         const Instance* earlier = nullptr);

  static absl::StatusOr<Instance> Load(Database& database, RoleCatalog& roles, InstanceHead head,
                                       const Instance* earlier);

  // A copy with these objects added, unless it has them all already.
  absl::StatusOr<std::optional<Instance>> WithObjects(const ObjectsMap& objects) const;

  // The next write, as yet with no changes.
  InstanceWrite NextWrite() const;
  // Follows a write that was stored and left the definition alone.
  void Apply(const InstanceWrite& write);
  void Set(const NamedValue& value);

  size_t CountOwnObjects() const;
  const World& world() const { return state.world(); }

  InstanceHead head;
  std::shared_ptr<const RoleVersion> role;
  v1::Instance definition;                         // The objects and the goals.
  std::shared_ptr<const std::vector<Goal>> goals;  // Null for the role's.
  State state;
  std::vector<KeptDoubt> doubts;
  size_t bytes = 0;  // Roughly, the memory that it takes.
};

std::string EtagOf(const InstanceHead& head);

// Refuses a write that the store could not take, or that makes the instance too large for memory.
absl::Status CheckSize(const InstanceWrite& write, const std::optional<Instance>& instance);

// Where `value` belongs in `world`, if anywhere. Runs keep their version of a role, so values
// pass between versions: one that does not fit its variable arrives as unknown.
std::optional<Change> Locate(const NamedValue& value, const World& world);

// Adds `changes` to the write by name. If there are any, they make a new revision of the state.
void AddChanges(const Changes& changes, const World& world, InstanceWrite& write);

// The values in `now` that are new or different since `before`.
std::vector<NamedValue> Differences(const State& before, const State& now);

// The write that ends the instance's stored run, which is not live on this server.
absl::StatusOr<InstanceWrite> EndStoredRun(Database& database, const Instance& instance,
                                           v1::Failure failure, const std::string& message);

absl::Status InstanceNotFound(const std::string& name);
absl::Status RunInProgress(const std::string& instance, const std::string& run_id);

}  // namespace surefoot::server
