// The one way to change a stored instance.
//
// Every instance has a revision, and a write is applied only if it follows the stored one. So a
// decision is stored only if nothing it rested on has changed since, on this server or another:
// that makes a guard atomic with its dispatch, and fences out a server whose run was ended for it.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/store/instance_table.h"
#include "server/store/run_table.h"
#include "server/store/value_table.h"

namespace surefoot::server {

struct InstanceWrite {
  enum class Kind : uint8_t { kUpdate, kCreate, kDelete };

  // Roughly how long it holds up a commit, in units of one small row.
  size_t Cost() const;

  Kind kind = Kind::kUpdate;
  // As it is to be. The write is applied only if the stored revision is one less (for kCreate, if
  // the name is free), and `role_etag` is still current.
  std::shared_ptr<const InstanceHead> head;
  bool any_role_version = false;  // Drops that last condition, for a run that has begun.
  bool live_run_changed = false;  // The head's run, or whether that is cancelled.
  bool standing_changed = false;
  std::optional<DefinitionChange> definition;
  PackedValues values;
  std::vector<Memory::Entry> memory;        // From Memory::ChangesSince.
  std::vector<v1::Doubt> forgotten_doubts;  // Beside those of `run`.
  std::optional<RunWrite> run;              // Of any of the instance's runs, not only the live one.
  std::optional<absl::Duration> retention;  // Of that run, if not the server's.
};

enum class WriteResult : uint8_t {
  kApplied,
  kLostRace,
  kUnknown,  // An earlier attempt may have applied it, and later writes have covered the trace.
};

// Unique among all servers' commits, and the same for each attempt at one.
enum class CommitId : int64_t {};

struct CommitAttempt {
  CommitId id{};
  absl::Time now;
  bool repeats = false;  // An earlier attempt failed, and may have been stored all the same.
};

// Applies the writes, each for another instance, in one transaction. After an error, none may be
// assumed stored or not stored; another attempt, on the same connection, applies none twice.
absl::StatusOr<std::vector<WriteResult>> CommitWrites(Database& database,
                                                      std::span<const InstanceWrite* const> writes,
                                                      const CommitAttempt& attempt);

// A deletion only takes the instance out of sight. This removes a portion of what such instances
// have left: their values, definitions and runs.
absl::StatusOr<Progress> PurgeDeletedInstances(Database& database);

}  // namespace surefoot::server
