#include "server/store/role_table.h"

#include "server/store/columns.h"

namespace surefoot::server {

absl::StatusOr<std::string> ReadRoleEtag(Database& database, const std::string& name) {
  std::string etag;
  SUREFOOT_TRY(database.Query("SELECT etag FROM roles WHERE name = $1", {name},
                              [&](const Row& row) { etag = row.String(0); }));
  return etag;
}

absl::StatusOr<std::optional<v1::StoredRole>> ReadRole(Database& database, const std::string& name,
                                                       int64_t version) {
  std::optional<v1::StoredRole> role;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT record FROM role_versions WHERE name = $1
         AND version = coalesce($2, (SELECT version FROM roles WHERE name = $1)))",
      {name, version == 0 ? SqlValue(nullptr) : SqlValue(version)},
      [&](const Row& row) { reader.Read(row, 0, role.emplace()); }));
  SUREFOOT_TRY(reader.status());
  return role;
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
  database.Execute(R"(INSERT INTO roles VALUES ($1, $2, $3)
                      ON CONFLICT (name) DO UPDATE SET version = $2, etag = $3)",
                   {name, role.version(), role.etag()});
  database.Execute("INSERT INTO role_versions VALUES ($1, $2, $3)",
                   {name, role.version(), Bytes{role.SerializeAsString()}});
  database.Announce({.roles = {name}});
}

void EraseRole(Database& database, const std::string& name) {
  database.Execute("DELETE FROM roles WHERE name = $1", {name});
  database.Execute("DELETE FROM role_versions WHERE name = $1", {name});
}

}  // namespace surefoot::server
