// Stored instances: their heads, and reading the rest.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "planner/runs/memory.h"
#include "planner/runs/records.h"
#include "planner/runs/standing.h"
#include "server/store/database.h"
#include "server/store/value_table.h"
#include "surefoot/v1/instance_service.pb.h"

namespace surefoot::server {

// All of an instance that is small enough to read at every call.
struct InstanceHead {
  InstanceId id{};
  std::string name;
  std::string role;
  std::string request_id;  // Of its creation.
  absl::Time create_time;

  int64_t revision = 0;             // Counts every write.
  int64_t state_revision = 0;       // Counts the writes that changed the state or the objects.
  int64_t definition_revision = 0;  // The `revision` that last wrote the objects and goals,
  size_t definition_bytes = 0;      // and the size of all their parts.
  int64_t last_removal = 0;         // The `state_revision` that last removed objects, or 0.

  std::string run_id;                         // The live run, if any,
  std::string run_owner;                      // the server that drives it,
  bool run_cancelled = false;                 // whether that server has been asked to cancel it,
  std::shared_ptr<const v1::Doubt> dispatch;  // and the body that it has out.

  StandingPtr standing;  // As stored; see StandingOf. Never null.

  // Read with the rest, but not written.
  int64_t role_version = 0;
  std::string role_etag;
  absl::Time role_time;  // When that version was stored.
  bool owner_has_lease = false;
  bool has_doubts = false;
  bool has_value_batches = false;
  bool has_memory = false;
};

absl::StatusOr<std::optional<InstanceHead>> ReadHead(Database& database, const std::string& name);
// Of those that exist, in the order of `names`.
absl::StatusOr<std::vector<InstanceHead>> ReadHeads(Database& database,
                                                    std::span<const std::string_view> names);

// Up to `limit` instances whose names sort after `after`: those of `role`, unless that is empty.
absl::StatusOr<std::vector<InstanceHead>> ListHeads(Database& database, const std::string& role,
                                                    const std::string& after, int64_t limit);
// The same, of only those that have objects or goals of their own.
absl::StatusOr<std::vector<InstanceHead>> ListHeadsWithDefinitions(Database& database,
                                                                   const std::string& role,
                                                                   const std::string& after,
                                                                   int64_t limit);

// Some of an instance's own objects and, in the first part, its goals.
struct DefinitionPart {
  int64_t number = 0;
  std::string record;  // A serialized Instance.
};

struct DefinitionChange {
  std::vector<DefinitionPart> parts;  // New, or in place of those with their numbers.
  std::optional<int64_t> end;         // If set, the parts from this number on are gone.
};

// In order: all parts, or those that were written after `after_revision`.
absl::StatusOr<std::vector<DefinitionPart>> ReadDefinition(
    Database& database, const InstanceHead& head, std::optional<int64_t> after_revision = {});

// An instance's rows, or those that have changed since an earlier head.
struct InstanceRows {
  InstanceHead head;
  bool complete = true;  // If not, they go on top of the earlier ones.
  std::vector<DefinitionPart> definition;
  std::vector<KeptDoubt> doubts;  // Always all.
  Memory memory;                  // Always all.
  std::vector<NamedValue> values;
};

// Reads what has changed since `known`; everything if that is null, is of another instance or
// role version, or has objects that may be gone. Returns nothing if there are more than
// `max_values`. ABORTED if the head was overtaken in a way that matters, so that it must be read
// again.
absl::StatusOr<std::optional<InstanceRows>> ReadInstance(Database& database, InstanceHead head,
                                                         const InstanceHead* known,
                                                         std::optional<int64_t> max_values = {});

}  // namespace surefoot::server
