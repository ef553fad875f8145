// Stored instances, and the one way to change them.
//
// Every instance has a revision, and a write is applied only if it follows the stored one. So a
// decision is stored only if nothing it rested on has changed since, on this server or another:
// that makes a guard atomic with its dispatch, and is the epoch that fences out a server whose
// run was ended for it.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "planner/expressions/value.h"
#include "planner/runs/effects.h"
#include "server/store/database.h"
#include "surefoot/v1/instance_service.pb.h"

namespace surefoot::server {

struct NamedValue {
  std::string name;
  Value value;
};

// All of an instance that is small enough to read at every call.
struct InstanceHead {
  int64_t id = 0;  // Never used again, even for the same name.
  std::string name;
  std::string role;
  std::string request_id;  // Of its creation.
  absl::Time create_time;

  int64_t revision = 0;        // Counts every write.
  int64_t state_revision = 0;  // Counts the writes that changed the state or the objects.
  std::string run_id;          // The live run, if any,
  std::string run_owner;       // the server that drives it,
  std::shared_ptr<const v1::Doubt> dispatch;  // and the body that it has out.

  // Read with the rest, but not written.
  int64_t role_version = 0;
  std::string role_etag;
  bool owner_has_lease = false;
  bool has_doubts = false;
  bool has_definition = false;
};

struct InstanceWrite {
  enum class Kind : uint8_t { kUpdate, kCreate, kDelete };

  Kind kind = Kind::kUpdate;
  // As it is to be. The write is applied only if the stored revision is one less (for kCreate, if
  // the name is free), and `role_etag` is still current.
  InstanceHead head;
  bool any_role_version = false;           // Drops that last condition, for a run that has begun.
  std::optional<v1::Instance> definition;  // Replaces the objects and goals.
  std::vector<NamedValue> values;

  std::string run_id;  // The run that `run` is about, which need not be the live one.
  std::optional<RunRecords> run;
  bool live_run_changed = false;
};

// Applies the writes, each for another instance, in one transaction. Returns for each whether it
// was applied or had lost a race. After an error, none may be assumed stored or not stored.
absl::StatusOr<std::vector<bool>> CommitWrites(Database& database,
                                               std::span<const InstanceWrite> writes);

absl::StatusOr<std::optional<InstanceHead>> ReadHead(Database& database, const std::string& name);
// Of those that exist, in the order of `names`.
absl::StatusOr<std::vector<InstanceHead>> ReadHeads(Database& database,
                                                    std::span<const std::string_view> names);

// Up to `limit` instances whose names sort after `after`: those of `role`, unless that is empty.
absl::StatusOr<std::vector<InstanceHead>> ListHeads(Database& database, const std::string& role,
                                                    const std::string& after, int64_t limit);

// The objects and goals.
absl::StatusOr<v1::Instance> ReadDefinition(Database& database, int64_t instance);
// ABORTED if another server has deleted the instance since its head was read.
absl::StatusOr<std::vector<NamedValue>> ReadValues(Database& database, int64_t instance);

using ValuesByInstance = absl::flat_hash_map<int64_t, std::vector<NamedValue>>;

// The values of all of `page`, which ListHeads returned for a role, in one query. If they are too
// many to hold at once, the result is empty.
absl::StatusOr<ValuesByInstance> ReadValuesOfPage(Database& database,
                                                  std::span<const InstanceHead> page);

// In an exclusive transaction: stores `value` for each instance of `role` that has none by its
// name.
void PinValue(Database& database, const std::string& role, const NamedValue& value);

// In an exclusive transaction: deletes stored values, and makes every copy of the instance stale.
void EraseValues(Database& database, int64_t instance, std::span<const std::string> names);

}  // namespace surefoot::server
