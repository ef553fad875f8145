// The writing half of instance_table.h.

#include <algorithm>
#include <numeric>

#include "absl/time/clock.h"
#include "planner/semantics/messages.h"
#include "server/store/columns.h"
#include "server/store/doubt_table.h"
#include "server/store/instance_table.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

// The one statement that decides whether a write is applied. It changes a row if so.
void Claim(Database& database, const InstanceWrite& write, int64_t& changed) {
  const InstanceHead& head = write.head;
  if (write.kind == InstanceWrite::Kind::kCreate) {
    database.Execute(R"(INSERT INTO instances SELECT $1, $2, name, $4, $5
                        FROM roles WHERE name = $3 AND etag = $6 ON CONFLICT DO NOTHING)",
                     {head.name, head.id, head.role, NullIfEmpty(head.request_id),
                      absl::ToUnixMillis(head.create_time), head.role_etag},
                     &changed);
    return;
  }
  const std::string dispatch = head.dispatch ? head.dispatch->SerializeAsString() : "";
  database.Execute(R"(UPDATE heads SET revision = $2, state_revision = $3, dispatch = $4
                      WHERE instance = $1 AND revision + 1 = $2
                        AND ($6 = '' OR $6 = (SELECT etag FROM roles WHERE name = $5)))",
                   {head.id, head.revision, head.state_revision, Bytes{dispatch}, head.role,
                    write.any_role_version ? std::string_view() : head.role_etag},
                   &changed);
}

// Adds its newest runs to `runs`, which are those of the whole commit. Deleting more at once would
// hold up the server, so the rest are left to retention.
void EraseInstance(Database& database, int64_t id, std::vector<std::string>& runs) {
  const int64_t limit = std::min<int64_t>(1'000, 4'000 - std::ssize(runs));
  database
      .Query("SELECT id FROM runs WHERE instance = $1 ORDER BY id DESC LIMIT $2", {id, limit},
             [&](const Row& row) { runs.push_back(row.String(0)); })
      .IgnoreError();  // Commit returns it.
  for (const char* sql : {
           "DELETE FROM doubts WHERE instance = $1",
           "DELETE FROM variables WHERE instance = $1",
           "DELETE FROM instance_definitions WHERE instance = $1",
           "DELETE FROM heads WHERE instance = $1",
           "DELETE FROM instances WHERE id = $1",
       }) {
    database.Execute(sql, {id});
  }
}

void WriteClaimed(Database& database, const InstanceWrite& write, absl::Time now) {
  const InstanceHead& head = write.head;
  if (write.kind == InstanceWrite::Kind::kCreate) {
    database.Execute("INSERT INTO heads VALUES ($1, $2, $3, $4)",
                     {head.id, head.revision, head.state_revision, Bytes{}});
  }
  if (write.definition) {
    database.Execute(R"(INSERT INTO instance_definitions VALUES ($1, $2)
                        ON CONFLICT (instance) DO UPDATE SET definition = $2)",
                     {head.id, Bytes{write.definition->SerializeAsString()}});
  }
  for (const auto& [name, value] : write.values) {
    database.Execute(R"(INSERT INTO variables VALUES ($1, $2, $3)
                        ON CONFLICT (instance, name) DO UPDATE SET record = $3)",
                     {head.id, name, Bytes{ToMessage(value).SerializeAsString()}});
  }
  if (write.live_run_changed && head.run_id.empty()) {
    database.Execute("DELETE FROM live_runs WHERE instance = $1", {head.id});
  } else if (write.live_run_changed) {
    database.Execute("INSERT INTO live_runs VALUES ($1, $2, $3)",
                     {head.id, head.run_id, head.run_owner});
  }
  if (write.run) {
    WriteRunRecords(database, head.id, write.run_id, *write.run, now);
    WriteDoubts(database, head.id, *write.run, now);
  }
}

// Other servers care about new state, for their watches, and about runs that end, in case one
// was theirs.
bool ConcernsOthers(const InstanceWrite& write) {
  return write.kind == InstanceWrite::Kind::kDelete || write.definition || !write.values.empty() ||
         (write.live_run_changed && write.head.run_id.empty());
}

}  // namespace

absl::StatusOr<std::vector<bool>> CommitWrites(Database& database,
                                               std::span<const InstanceWrite> writes) {
  // Servers that take their row locks in one order cannot deadlock.
  std::vector<size_t> order(writes.size());
  std::iota(order.begin(), order.end(), 0);
  if (database.shared()) {
    std::ranges::sort(order, {},
                      [&](size_t i) -> const std::string& { return writes[i].head.name; });
  }

  database.Begin(Database::Lock::kShared);
  std::vector<int64_t> claimed(writes.size());
  for (const size_t i : order) Claim(database, writes[i], claimed[i]);
  database.Flush().IgnoreError();  // Commit returns it.

  const absl::Time now = absl::Now();
  Notices notices;
  std::vector<std::string> orphaned_runs;
  for (const size_t i : order) {
    if (claimed[i] == 0) continue;
    if (writes[i].kind == InstanceWrite::Kind::kDelete) {
      EraseInstance(database, writes[i].head.id, orphaned_runs);
    } else {
      WriteClaimed(database, writes[i], now);
    }
    if (database.shared() && ConcernsOthers(writes[i])) {
      notices.instances.push_back(writes[i].head.name);
    }
  }
  EraseRuns(database, std::move(orphaned_runs));
  if (!notices.instances.empty()) database.Announce(notices);
  SUREFOOT_TRY(database.Commit());
  return std::vector<bool>(claimed.begin(), claimed.end());
}

void PinValue(Database& database, const std::string& role, const NamedValue& value) {
  database.Execute(
      "INSERT INTO variables SELECT id, $2, $3 FROM instances WHERE role = $1 ON CONFLICT DO "
      "NOTHING",
      {role, value.name, Bytes{ToMessage(value.value).SerializeAsString()}});
}

void EraseValues(Database& database, int64_t instance, std::span<const std::string> names) {
  for (const std::string& name : names) {
    database.Execute("DELETE FROM variables WHERE instance = $1 AND name = $2", {instance, name});
  }
  database.Execute(R"(UPDATE heads SET revision = revision + 1, state_revision = state_revision + 1
                      WHERE instance = $1)",
                   {instance});
}

}  // namespace surefoot::server
