#include "server/store/lease_table.h"

#include "server/store/columns.h"

namespace surefoot::server {

absl::Status RenewLease(Database& database, const std::string& owner, absl::Duration duration) {
  database.Begin(Database::Lock::kShared);
  database.Execute("DELETE FROM leases WHERE expire_time < {now}");
  database.Execute(R"(INSERT INTO leases VALUES ($1, {now} + $2)
                      ON CONFLICT (owner) DO UPDATE SET expire_time = excluded.expire_time)",
                   {owner, absl::ToInt64Milliseconds(duration)});
  return database.Commit();
}

absl::StatusOr<std::vector<std::string>> FindAbandonedInstances(Database& database,
                                                                const std::string& self,
                                                                int64_t limit) {
  std::vector<std::string> names;
  SUREFOOT_TRY(database.Query(
      R"(SELECT i.name FROM live_runs v CROSS JOIN instances i
         WHERE i.id = v.instance AND v.owner <> $1
           AND v.owner NOT IN (SELECT owner FROM leases WHERE expire_time > {now})
         LIMIT $2)",
      {self, limit}, [&](const Row& row) { names.push_back(row.String(0)); }));
  return names;
}

}  // namespace surefoot::server
