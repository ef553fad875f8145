#include "server/store/role_check_table.h"

#include "server/store/columns.h"

namespace surefoot::server {

void OpenRoleCheck(Database& database, const RoleCheck& check, absl::Time now) {
  database.Execute("INSERT INTO role_checks VALUES ($1, $2, $3, $4)",
                   {check.id, check.role, int64_t{check.of_values}, absl::ToUnixMillis(now)});
}

void CloseRoleCheck(Database& database, const std::string& id) {
  database.Execute("DELETE FROM role_checks WHERE id = $1", {id});
  database.Execute("DELETE FROM changed_during_checks WHERE role_check = $1", {id});
}

absl::StatusOr<std::vector<std::string>> TakeChangedDuringCheck(Database& database,
                                                                const std::string& id,
                                                                int64_t limit) {
  std::vector<std::string> names;
  SUREFOOT_TRY(database.Query(
      "SELECT instance FROM changed_during_checks WHERE role_check = $1 ORDER BY instance LIMIT $2",
      {id, limit}, [&](const Row& row) { names.push_back(row.String(0)); }));
  if (!names.empty()) {
    database.Execute("DELETE FROM changed_during_checks WHERE role_check = $1 AND instance <= $2",
                     {id, names.back()});
  }
  return names;
}

absl::StatusOr<std::vector<RoleCheck>> ReadRoleChecks(Database& database) {
  std::vector<RoleCheck> checks;
  SUREFOOT_TRY(database.Query(
      "SELECT id, role, of_values FROM role_checks", {},
      [&](const Row& row) { checks.push_back({row.String(0), row.String(1), row.Int(2) != 0}); }));
  return checks;
}

void NoteChangedDuringCheck(Database& database, const std::string& id,
                            const std::string& instance) {
  database.Execute("INSERT INTO changed_during_checks VALUES ($1, $2) ON CONFLICT DO NOTHING",
                   {id, instance});
}

absl::Status CloseOldRoleChecks(Database& database, absl::Time time) {
  std::vector<std::string> ids;
  SUREFOOT_TRY(database.Query("SELECT id FROM role_checks WHERE open_time < $1",
                              {absl::ToUnixMillis(time)},
                              [&](const Row& row) { ids.push_back(row.String(0)); }));
  if (ids.empty()) return absl::OkStatus();
  database.Begin(Database::Lock::kExclusive);
  for (const std::string& id : ids) CloseRoleCheck(database, id);
  return database.Commit();
}

}  // namespace surefoot::server
