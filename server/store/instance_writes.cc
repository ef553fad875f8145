#include "server/store/instance_writes.h"

#include <algorithm>
#include <numeric>

#include "server/store/columns.h"
#include "server/store/doubt_table.h"
#include "server/store/memory_table.h"
#include "server/store/role_check_table.h"
#include "server/store/status_table.h"

namespace surefoot::server {
namespace {

using Kind = InstanceWrite::Kind;

// The one statement that decides whether a write is applied. It changes a row if so.
void Claim(Database& database, const InstanceWrite& write, CommitId commit_id, int64_t& changed) {
  const InstanceHead& head = *write.head;
  if (write.kind == Kind::kCreate) {
    database.Execute(R"(INSERT INTO instances SELECT $1, $2, name, $4, $5 FROM roles
                        WHERE name = $3 AND version_etag = $6
                          AND NOT EXISTS (SELECT 1 FROM deleted_instances WHERE id = $2)
                        ON CONFLICT DO NOTHING)",
                     {head.name, head.id, head.role, NullIfEmpty(head.request_id),
                      absl::ToUnixMillis(head.create_time), head.role_etag},
                     &changed);
    return;
  }
  const std::string dispatch = head.dispatch ? head.dispatch->SerializeAsString() : "";
  database.Execute(R"(UPDATE heads SET revision = $2, state_revision = $3, dispatch = $4,
                                       commit_id = $7
                      WHERE instance = $1 AND revision + 1 = $2
                        AND ($6 = '' OR $6 = (SELECT version_etag FROM roles WHERE name = $5)))",
                   {head.id, head.revision, head.state_revision, Bytes{dispatch}, head.role,
                    write.any_role_version ? std::string_view() : head.role_etag, commit_id},
                   &changed);
}

// Changes a row if an earlier attempt has applied the write. It is not a mere read, so that this
// commit waits for a standby that the earlier one may not have reached.
void ClaimAgain(Database& database, const InstanceWrite& write, CommitId commit_id,
                int64_t& changed) {
  database.Execute("UPDATE heads SET commit_id = $2 WHERE instance = $1 AND commit_id = $2",
                   {write.head->id, commit_id}, &changed);
}

// For a repeated write that neither claim took.
WriteResult ResultOfUnclaimed(Database& database, const InstanceWrite& write) {
  std::optional<int64_t> stored;
  database
      .Query("SELECT revision FROM heads WHERE instance = $1", {write.head->id},
             [&](const Row& row) { stored = row.Int(0); })
      .IgnoreError();  // Commit returns it.
  const bool never_applied = stored ? *stored <= write.head->revision : write.kind == Kind::kCreate;
  return never_applied ? WriteResult::kLostRace : WriteResult::kUnknown;
}

void HideInstance(Database& database, InstanceId id) {
  for (const char* sql : {
           "DELETE FROM doubts WHERE instance = $1",
           "DELETE FROM memories WHERE instance = $1",
           "DELETE FROM heads WHERE instance = $1",
           "DELETE FROM statuses WHERE instance = $1",
           "DELETE FROM instances WHERE id = $1",
           "INSERT INTO deleted_instances VALUES ($1)",
       }) {
    database.Execute(sql, {id});
  }
}

void WriteLiveRun(Database& database, const InstanceHead& head) {
  if (head.run_id.empty()) {
    database.Execute("DELETE FROM live_runs WHERE instance = $1", {head.id});
  } else if (head.run_cancelled) {
    database.Execute("UPDATE live_runs SET cancelled = 1 WHERE instance = $1", {head.id});
  } else {
    database.Execute("INSERT INTO live_runs VALUES ($1, $2, $3, 0)",
                     {head.id, head.run_id, head.run_owner});
  }
}

void WriteDefinition(Database& database, const InstanceHead& head, const DefinitionChange& change) {
  for (const DefinitionPart& part : change.parts) {
    database.Execute(R"(INSERT INTO definition_parts VALUES ($1, $2, $3, $4)
                        ON CONFLICT (instance, number) DO UPDATE SET revision = $3, record = $4)",
                     {head.id, part.number, head.definition_revision, Bytes{part.record}});
  }
  if (change.end) {
    database.Execute("DELETE FROM definition_parts WHERE instance = $1 AND number >= $2",
                     {head.id, *change.end});
  }
  database.Execute(R"(UPDATE heads SET definition_revision = $2, definition_bytes = $3,
                                       last_removal = $4 WHERE instance = $1)",
                   {head.id, head.definition_revision, static_cast<int64_t>(head.definition_bytes),
                    head.last_removal});
}

void WriteClaimed(Database& database, const InstanceWrite& write, const CommitAttempt& attempt) {
  const InstanceHead& head = *write.head;
  if (write.kind == Kind::kDelete) return HideInstance(database, head.id);
  if (write.kind == Kind::kCreate) {
    database.Execute("INSERT INTO heads VALUES ($1, $2, $3, $4, 0, 0, $5, 0)",
                     {head.id, head.revision, head.state_revision, Bytes{}, attempt.id});
  }
  if (write.definition) WriteDefinition(database, head, *write.definition);
  write.values.Write(database, head.id, head.revision);
  WriteMemory(database, head.id, write.memory);
  ForgetDoubts(database, head.id, write.forgotten_doubts);
  if (write.live_run_changed) WriteLiveRun(database, head);
  if (write.standing_changed || write.kind == Kind::kCreate) {
    WriteStanding(database, head.id, head.role, *head.standing);
  }
  if (write.run) {
    write.run->Write(database, head.id, attempt.now, write.retention);
    WriteDoubts(database, head.id, write.run->records(), attempt.now);
  }
}

// Other servers care about new state and statuses, for their watches and workers, and about runs
// that end or are cancelled.
bool ConcernsOthers(const InstanceWrite& write) {
  return write.kind != Kind::kUpdate || write.definition || !write.values.empty() ||
         write.standing_changed ||
         (write.live_run_changed && (write.head->run_id.empty() || write.head->run_cancelled));
}

bool ConcernsCheck(const InstanceWrite& write, const RoleCheck& check) {
  if (write.head->role != check.role) return false;
  if (write.kind == Kind::kCreate || write.definition) return true;
  return check.of_values && (!write.values.empty() || write.live_run_changed);
}

}  // namespace

size_t InstanceWrite::Cost() const {
  constexpr size_t kBytesLikeOneRow = 1 << 10;
  size_t bytes = values.bytes() + (run ? run->bytes() : 0);
  if (definition) {
    for (const DefinitionPart& part : definition->parts) bytes += part.record.size();
  }
  return 1 + values.statements() + memory.size() + bytes / kBytesLikeOneRow;
}

absl::StatusOr<std::vector<WriteResult>> CommitWrites(Database& database,
                                                      std::span<const InstanceWrite* const> writes,
                                                      const CommitAttempt& attempt) {
  // Servers that take their row locks in one order cannot deadlock.
  std::vector<size_t> order(writes.size());
  std::iota(order.begin(), order.end(), 0);
  if (database.shared()) {
    std::ranges::sort(order, {},
                      [&](size_t i) -> const std::string& { return writes[i]->head->name; });
  }

  database.Begin(Database::Lock::kShared);
  struct Claims {
    int64_t now = 0;
    int64_t earlier = 0;
  };
  std::vector<Claims> claims(writes.size());
  for (const size_t i : order) {
    if (attempt.repeats) ClaimAgain(database, *writes[i], attempt.id, claims[i].earlier);
    Claim(database, *writes[i], attempt.id, claims[i].now);
  }
  // This query also brings the claims' answers. Commit returns its error.
  const std::vector<RoleCheck> checks = ReadRoleChecks(database).value_or(std::vector<RoleCheck>());

  std::vector<WriteResult> results(writes.size(), WriteResult::kApplied);
  Notices notices;
  for (const size_t i : order) {
    const InstanceWrite& write = *writes[i];
    const bool stored = claims[i].earlier > 0 || claims[i].now > 0;
    if (stored && database.shared() && ConcernsOthers(write)) {
      notices.instances.push_back(write.head->name);
    }
    if (claims[i].earlier > 0) continue;
    if (claims[i].now == 0) {
      results[i] = attempt.repeats ? ResultOfUnclaimed(database, write) : WriteResult::kLostRace;
      continue;
    }
    WriteClaimed(database, write, attempt);
    for (const RoleCheck& check : checks) {
      if (ConcernsCheck(write, check)) NoteChangedDuringCheck(database, check.id, write.head->name);
    }
  }
  if (!notices.instances.empty()) database.Announce(notices);
  SUREFOOT_TRY(database.Commit());
  return results;
}

absl::StatusOr<Progress> PurgeDeletedInstances(Database& database) {
  constexpr int64_t kInstances = 32;
  constexpr int64_t kRows = 1'024;
  constexpr int64_t kRowsLikeOneBatch = 8;
  std::vector<InstanceId> ids;
  SUREFOOT_TRY(database.Query("SELECT id FROM deleted_instances ORDER BY id LIMIT $1", {kInstances},
                              [&](const Row& row) { ids.push_back(InstanceId{row.Int(0)}); }));
  if (ids.empty()) return Progress::kAll;

  // Runs go first, in transactions of their own.
  std::vector<InstanceId> without_runs;
  for (const InstanceId id : ids) {
    SUREFOOT_ASSIGN_OR_RETURN(const Progress runs, DeleteRunsOf(database, id));
    if (runs == Progress::kSome) break;
    without_runs.push_back(id);
  }
  if (without_runs.empty()) return Progress::kSome;

  const int64_t share = kRows / std::ssize(without_runs);
  database.Begin(Database::Lock::kShared);
  for (const InstanceId id : without_runs) {
    // First a lock, so that servers which purge the same instances cannot deadlock.
    database.Execute("UPDATE deleted_instances SET id = id WHERE id = $1", {id});
    // One at a time, because a part may be as large as a request.
    database.Execute(R"(DELETE FROM definition_parts WHERE instance = $1 AND number =
                          (SELECT max(number) FROM definition_parts WHERE instance = $1))",
                     {id});
    database.Execute(R"(DELETE FROM instance_values WHERE instance = $1 AND name IN
                          (SELECT name FROM instance_values WHERE instance = $1 LIMIT $2))",
                     {id, share});
    database.Execute(R"(DELETE FROM value_batches WHERE instance = $1 AND number IN
                          (SELECT number FROM value_batches WHERE instance = $1 LIMIT $2))",
                     {id, share / kRowsLikeOneBatch});
    database.Execute(R"(DELETE FROM deleted_instances WHERE id = $1
                          AND NOT EXISTS (SELECT 1 FROM definition_parts WHERE instance = $1)
                          AND NOT EXISTS (SELECT 1 FROM instance_values WHERE instance = $1)
                          AND NOT EXISTS (SELECT 1 FROM value_batches WHERE instance = $1))",
                     {id});
  }
  SUREFOOT_TRY(database.Commit());
  return Progress::kSome;
}

}  // namespace surefoot::server
