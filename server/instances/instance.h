#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/semantics/messages.h"
#include "server/base/offload.h"
#include "server/catalog/catalog.h"
#include "server/instances/definition.h"
#include "server/store/instance_table.h"

namespace surefoot::server {

// So many values can be read from a message, or written to one, on the loop.
inline constexpr size_t kLightValues = 2'000;
// So many pages of the largest state can be copied on the loop.
inline constexpr size_t kLightPages = 16;

using RolePtr = std::shared_ptr<const RoleVersion>;

// One revision of a stored instance, under the current version of its role. Once it is shared it
// never changes, so any thread may read it. The next revision shares all that is the same.
struct Instance {
  // With the role's initial state. The error says what is wrong with the objects or the goals.
  static absl::StatusOr<Instance> Create(InstanceHead head, RolePtr role,
                                         std::span<const DefinitionPart> definition);

  // Rows that are not complete go on top of `earlier`. If the role is an error, or does not suit
  // the rows, the result has that as its defect.
  static Instance FromRows(InstanceRows rows, absl::StatusOr<RolePtr> role,
                           const Instance* earlier);

  // Does nothing if its world has no place for the value.
  void Set(const NamedValue& value);
  // For a slot that is about to be set in some other way.
  void CountWrite(Slot slot, const NamedValue& value);

  // Adds the objects in these parts of its definition, and checks its goals against them.
  absl::Status Define(std::span<const DefinitionPart> parts);

  // With only its own objects and goals.
  v1::Instance DefinitionMessage() const;
  std::span<const KeptDoubt> doubts() const;
  const World& world() const { return state.world(); }
  const std::vector<Goal>& own_or_role_goals() const {
    return goals ? *goals : world().role().goals;
  }

  // See Start.sensors.
  StateMap WithoutRemovedReadings(
      const StateMap& report, const google::protobuf::RepeatedPtrField<std::string>& sensors) const;

  // See Search::sole_user.
  int64_t sole_user() const { return head.last_removal > 0 ? static_cast<int64_t>(head.id) : 0; }

  // The bytes that it takes, without its role's and its world's.
  size_t bytes() const;
  // Of going through all its values and objects.
  Weight weight() const;

  InstanceHead head;
  RolePtr role;
  State state;
  // Of the entries that it adds to its role's. They take no memory until they are written out.
  size_t name_bytes = 0;
  // Of all the text that has been written to it since it was last read afresh.
  size_t text_bytes_written = 0;
  std::shared_ptr<const Definition> definition;               // Null for none.
  std::shared_ptr<const std::vector<Goal>> goals;             // Null for the role's.
  std::shared_ptr<const std::vector<KeptDoubt>> kept_doubts;  // Null for none.
  Memory memory;
  // If an error, why the instance cannot be read. It then has an empty role, and can only be
  // deleted or wait for a version of its role that suits it.
  absl::Status defect;
  // Counts the times that it was read afresh, as under a new version of its role, or that the holes
  // among its objects were closed. Two revisions agree on object ids and slots only if they agree
  // on this.
  int numbering = 0;
};

using InstancePtr = std::shared_ptr<const Instance>;

// For the weight of a request.
size_t CountObjects(const ObjectsMap& objects);
// `world` itself, if it has them all already. The error is INVALID_REQUEST or LIMIT_EXCEEDED.
absl::StatusOr<std::shared_ptr<const World>> WorldWith(const ObjectsMap& objects,
                                                       const World& world);

// Null if the definition has none. More objects can make goals too much work to evaluate.
absl::StatusOr<std::shared_ptr<const std::vector<Goal>>> ReadOwnGoals(const Definition& definition,
                                                                      const World& world);

std::string EtagOf(const InstanceHead& head);
// Whether objects may have been removed since the instance had that etag, which may be empty.
bool HasRemovedObjectsSince(const std::string& etag, const InstanceHead& head);

// What counts against the limit on a state's size.
size_t StateBytes(const State& state);

// Where `value` belongs in `world`, if anywhere. Runs keep their version of a role, so values
// pass between versions: one that does not fit its variable arrives as unknown.
std::optional<Change> Locate(const NamedValue& value, const World& world);

// The slots of `now` whose values are new or different since `before`, an earlier revision. What
// the two share costs nothing.
std::vector<Slot> Differences(const Instance& before, const Instance& now);
// The same for their objects.
v1::ObjectChanges ObjectDifferences(const Instance& before, const Instance& now);
// As Differences, for any two states, by going through all their values.
std::vector<Slot> DifferencesByName(const State& before, const State& now);

absl::Status InstanceNotFound(const std::string& name);
absl::Status RunInProgress(const std::string& instance, const std::string& run_id);

}  // namespace surefoot::server
