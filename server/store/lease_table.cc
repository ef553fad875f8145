#include "server/store/lease_table.h"

#include "server/store/columns.h"

namespace surefoot::server {

// No transaction, whose lock a role change could make it wait for.
absl::Status RenewLease(Database& database, const std::string& owner, absl::Duration duration) {
  const auto no_rows = [](const Row&) {};
  SUREFOOT_TRY(database.Query(R"(INSERT INTO leases VALUES ($1, {now} + $2)
                                 ON CONFLICT (owner) DO UPDATE SET expire_time = excluded.expire_time)",
                              {owner, absl::ToInt64Milliseconds(duration)}, no_rows));
  return database.Query("DELETE FROM leases WHERE expire_time < {now}", {}, no_rows);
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
