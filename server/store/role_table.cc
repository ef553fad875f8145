#include "server/store/role_table.h"

#include <utility>

#include "planner/base/times.h"
#include "server/store/columns.h"

namespace surefoot::server {

absl::StatusOr<std::optional<std::string>> ReadRoleEtag(Database& database,
                                                        const std::string& name) {
  std::optional<std::string> etag;
  SUREFOOT_TRY(database.Query("SELECT version_etag FROM roles WHERE name = $1", {name},
                              [&](const Row& row) { etag = row.String(0); }));
  return etag;
}

absl::StatusOr<std::optional<v1::StoredRole>> ReadRole(Database& database, const std::string& name,
                                                       std::optional<int64_t> version) {
  std::optional<v1::StoredRole> role;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT record FROM role_versions WHERE name = $1
         AND version = coalesce($2, (SELECT version FROM roles WHERE name = $1)))",
      {name, version ? SqlValue(*version) : SqlValue(nullptr)},
      [&](const Row& row) { reader.Read(row, 0, role.emplace()); }));
  SUREFOOT_TRY(reader.status());
  return role;
}

absl::Status ForEachEarlierVersion(Database& database, const std::string& name, size_t bytes,
                                   absl::FunctionRef<void(const v1::StoredRole&)> visit) {
  constexpr int64_t kMostBytesBesideRole = 256;  // A record also has a number, an etag and a time.
  const auto least = static_cast<int64_t>(bytes);
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT record FROM role_versions WHERE name = $1 AND length(record) BETWEEN $2 AND $3
         AND version < (SELECT version FROM roles WHERE name = $1) ORDER BY version)",
      {name, least, least + kMostBytesBesideRole}, [&](const Row& row) {
        v1::StoredRole earlier;
        reader.Read(row, 0, earlier);
        visit(earlier);
      }));
  return reader.status();
}

absl::StatusOr<std::vector<std::string>> ListRoleNames(Database& database, const std::string& after,
                                                       int64_t limit) {
  std::vector<std::string> names;
  SUREFOOT_TRY(database.Query("SELECT name FROM roles WHERE name > $1 ORDER BY name LIMIT $2",
                              {after, limit},
                              [&](const Row& row) { names.push_back(row.String(0)); }));
  return names;
}

void WriteRole(Database& database, const v1::StoredRole& role) {
  const std::string& name = role.role().name();
  const int64_t time = absl::ToUnixMillis(ReadTime(role.update_time()));
  const int64_t retention = absl::ToInt64Milliseconds(ReadDuration(role.role().retention()));
  database.Execute(R"(INSERT INTO roles VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name)
                      DO UPDATE SET version = $2, version_etag = $3,
                                    update_time = $4, retention = $5)",
                   {name, role.version(), role.etag(), time,
                    role.role().has_retention() ? SqlValue(retention) : SqlValue(nullptr)});
  if (role.version() > 1) {
    database.Execute(R"(INSERT INTO role_wakeups VALUES ($1, $2, '')
                        ON CONFLICT (role) DO UPDATE SET version = $2, last_woken = '')",
                     {name, role.version()});
  }
  database.Execute("UPDATE role_versions SET replace_time = $3 WHERE name = $1 AND version = $2",
                   {name, role.version() - 1, time});
  database.Execute("INSERT INTO role_versions VALUES ($1, $2, $3, NULL)",
                   {name, role.version(), Bytes{role.SerializeAsString()}});
  database.Announce({.roles = {name}});
}

void EraseRole(Database& database, const std::string& name) {
  database.Execute("DELETE FROM roles WHERE name = $1", {name});
  database.Execute("DELETE FROM role_versions WHERE name = $1", {name});
  database.Execute("DELETE FROM role_wakeups WHERE role = $1", {name});
}

absl::StatusOr<Progress> PruneRoleVersions(Database& database, absl::Time time) {
  constexpr int64_t kPortion = 8;
  std::vector<std::pair<std::string, int64_t>> unused;
  // A run that does not say which version it used may have used any.
  SUREFOOT_TRY(database.Query(
      R"(SELECT name, version FROM role_versions v WHERE replace_time < $1
           AND NOT EXISTS (SELECT 1 FROM runs WHERE role = v.name AND role_version = v.version)
           AND NOT EXISTS (SELECT 1 FROM runs WHERE role = v.name AND role_version = 0)
         ORDER BY replace_time, name, version LIMIT $2)",
      {absl::ToUnixMillis(time), kPortion},
      [&](const Row& row) { unused.emplace_back(row.String(0), row.Int(1)); }));
  if (unused.empty()) return Progress::kAll;
  database.Begin(Database::Lock::kShared);
  for (const auto& [name, version] : unused) {
    database.Execute(
        "DELETE FROM role_versions WHERE name = $1 AND version = $2 AND replace_time < $3",
        {name, version, absl::ToUnixMillis(time)});
  }
  SUREFOOT_TRY(database.Commit());
  return Progress::kSome;
}

}  // namespace surefoot::server
