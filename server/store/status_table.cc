#include "server/store/status_table.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "server/base/ids.h"

#define NOT_RUNNING "NOT EXISTS (SELECT 1 FROM live_runs WHERE instance = s.instance) "
// The instances with the code $1 and the role $2.
#define SELECT_LISTED                                                          \
  "SELECT s.since, s.instance, i.name FROM statuses s CROSS JOIN instances i " \
  "WHERE s.code = $1 AND s.role = $2 AND i.id = s.instance AND " NOT_RUNNING
// Makes the instance $1 READY since $2, with the record $3.
#define WAKE                                                                                     \
  "UPDATE statuses SET code = 1, since = $2, due = $2, until_time = NULL, visits = 0, record = " \
  "$3 "                                                                                          \
  "WHERE instance = $1 "

namespace surefoot::server {
namespace {

static_assert(v1::STATUS_CODE_READY == 1 && v1::STATUS_CODE_WAITING == 4 &&
                  v1::STATUS_CODE_STUCK == 5 && v1::STATUS_CODE_DONE == 6,
              "the SQL has these numbers");

constexpr int64_t kWokenInPortion = 256;

SqlValue NullIfNever(absl::Time time) {
  return time == absl::InfiniteFuture() ? SqlValue(nullptr) : SqlValue(absl::ToUnixMillis(time));
}

absl::Time NeverIfNull(const Row& row, int column) {
  return row.Int(column) == 0 ? absl::InfiniteFuture() : absl::FromUnixMillis(row.Int(column));
}

std::string RecordOf(const std::string& reason, std::span<const v1::Wait> waits = {}) {
  v1::InstanceStatus record;
  record.set_reason(reason);
  record.mutable_waits()->Add(waits.begin(), waits.end());
  return record.SerializeAsString();
}

// The first role after `after` that has an instance with the code.
absl::StatusOr<std::optional<std::string>> NextRole(Database& database, v1::StatusCode code,
                                                    const std::string& after) {
  std::optional<std::string> role;
  SUREFOOT_TRY(database.Query(
      "SELECT role FROM statuses WHERE code = $1 AND role > $2 ORDER BY role LIMIT 1",
      {code, after}, [&](const Row& row) { role = row.String(0); }));
  return role;
}

// Fills one page of a list by status, from one code after another.
class StatusLister {
 public:
  StatusLister(Database& database, const StatusFilter& filter, const StatusKey& after,
               int64_t limit)
      : database_(database), filter_(filter), after_(after), limit_(limit) {}

  absl::StatusOr<std::vector<ListedInstance>> List() && {
    for (const v1::StatusCode code : filter_.codes) {
      if (code < after_.code || room() == 0) continue;
      SUREFOOT_TRY(code == v1::STATUS_CODE_RUNNING ? AddRunning() : AddRoles(code));
    }
    return std::move(found_);
  }

 private:
  int64_t room() const { return limit_ - std::ssize(found_); }

  absl::Status AddRoles(v1::StatusCode code) {
    if (!filter_.role.empty()) return Add(code, filter_.role);
    std::optional<std::string> role = code == after_.code ? after_.role : "";
    while (role && room() > 0) {
      SUREFOOT_TRY(Add(code, *role));
      SUREFOOT_ASSIGN_OR_RETURN(role, NextRole(database_, code, *role));
    }
    return absl::OkStatus();
  }

  absl::Status Add(v1::StatusCode code, const std::string& role) {
    const StatusKey from =
        std::max(after_, StatusKey{code, role, absl::ToUnixMillis(filter_.since.from)});
    const int64_t to = absl::ToUnixMillis(filter_.since.to);
    if (from.role != role || from.since > to) return absl::OkStatus();
    const auto add = [&](const Row& row) {
      found_.push_back({{code, role, row.Int(0), InstanceId{row.Int(1)}}, row.String(2)});
    };
    // Ties come apart, since SQLite would scan them all to compare (since, instance) as a pair.
    SUREFOOT_TRY(database_.Query(
        SELECT_LISTED "AND s.since = $4 AND s.instance > $5 ORDER BY s.instance LIMIT $3",
        {code, role, room(), from.since, from.instance}, add));
    return database_.Query(
        SELECT_LISTED "AND s.since > $4 AND s.since <= $5 ORDER BY s.since, s.instance LIMIT $3",
        {code, role, room(), from.since, to}, add);
  }

  // They are few enough to sort here.
  absl::Status AddRunning() {
    std::vector<ListedInstance> running;
    SUREFOOT_TRY(database_.Query(
        "SELECT v.run, i.id, i.role, i.name FROM live_runs v CROSS JOIN instances i "
        "WHERE i.id = v.instance AND ($1 = '' OR i.role = $1)",
        {filter_.role}, [&](const Row& row) {
          const absl::Time since = Ids::TimeOf(row.View(0));
          StatusKey key = {v1::STATUS_CODE_RUNNING, row.String(2), absl::ToUnixMillis(since),
                           InstanceId{row.Int(1)}};
          if (key <= after_ || since < filter_.since.from || since > filter_.since.to) return;
          running.push_back({std::move(key), row.String(3)});
        }));
    std::ranges::sort(running, {}, &ListedInstance::key);
    running.resize(std::min(std::ssize(running), room()));
    found_.insert(found_.end(), running.begin(), running.end());
    return absl::OkStatus();
  }

  Database& database_;
  const StatusFilter& filter_;
  const StatusKey& after_;
  const int64_t limit_;
  std::vector<ListedInstance> found_;
};

}  // namespace

StandingPtr StandingFrom(const Row& row, int first_column, MessageReader& reader) {
  const auto small = [&](int offset) { return static_cast<int>(row.Int(first_column + offset)); };
  v1::InstanceStatus record;
  reader.Read(row, first_column + 10, record);
  if (record.reason().empty()) record.set_reason("it has had no run since the store was upgraded");
  return std::make_shared<const Standing>(
      Standing{.code = static_cast<v1::StatusCode>(small(0)),
               .since = absl::FromUnixMillis(row.Int(first_column + 1)),
               .reason = record.reason(),
               .waits = {record.waits().begin(), record.waits().end()},
               .until = NeverIfNull(row, first_column + 2),
               .due = NeverIfNull(row, first_column + 3),
               .role_version = row.Int(first_column + 4),
               .setbacks = small(5),
               .pauses = small(9),
               .visits = small(6),
               .cancelled = small(7) != 0,
               .fenced = row.String(first_column + 8)});
}

void WriteStanding(Database& database, InstanceId instance, const std::string& role,
                   const Standing& standing) {
  database.Execute(
      R"(INSERT INTO statuses VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
         ON CONFLICT (instance) DO UPDATE SET code = $3, since = $4, until_time = $5, due = $6,
           role_version = $7, setbacks = $8, visits = $9, cancelled = $10, fenced = $11,
           pauses = $12, record = $13)",
      {instance, role, standing.code, absl::ToUnixMillis(standing.since),
       NullIfNever(standing.until), NullIfNever(standing.due), standing.role_version,
       int64_t{standing.setbacks}, int64_t{standing.visits}, int64_t{standing.cancelled ? 1 : 0},
       NullIfEmpty(standing.fenced), int64_t{standing.pauses},
       Bytes{RecordOf(standing.reason, standing.waits)}});
}

absl::StatusOr<DueInstances> FindDue(Database& database, const std::string& role,
                                     std::span<const v1::StatusCode> codes, absl::Time now,
                                     int64_t limit) {
  DueInstances found;
  for (const v1::StatusCode code : codes) {
    SUREFOOT_TRY(database.Query(
        R"(SELECT i.name, s.due FROM statuses s CROSS JOIN instances i
           WHERE s.code = $1 AND s.role = $2 AND s.due <= $3 AND i.id = s.instance
             AND )" NOT_RUNNING "ORDER BY s.due, s.instance LIMIT $4",
        {code, role, absl::ToUnixMillis(now), limit}, [&](const Row& row) {
          found.oldest.push_back({row.String(0), absl::FromUnixMillis(row.Int(1))});
        }));
    SUREFOOT_TRY(database.Query(
        "SELECT due FROM statuses WHERE code = $1 AND role = $2 AND due > $3 ORDER BY due LIMIT 1",
        {code, role, absl::ToUnixMillis(now)},
        [&](const Row& row) { found.next = std::min(found.next, NeverIfNull(row, 0)); }));
  }
  std::ranges::stable_sort(found.oldest, {}, &DueInstance::due);
  found.oldest.resize(std::min(std::ssize(found.oldest), limit));
  return found;
}

absl::StatusOr<std::vector<ListedInstance>> ListByStatus(Database& database,
                                                         const StatusFilter& filter,
                                                         const StatusKey& after, int64_t limit) {
  return StatusLister(database, filter, after, limit).List();
}

absl::StatusOr<std::vector<StatusCount>> CountByStatus(Database& database) {
  std::map<std::pair<std::string, int64_t>, int64_t> counts;
  SUREFOOT_TRY(
      database.Query("SELECT role, code, count(*) FROM statuses GROUP BY code, role", {},
                     [&](const Row& row) { counts[{row.String(0), row.Int(1)}] = row.Int(2); }));
  SUREFOOT_TRY(database.Query(
      "SELECT s.role, s.code FROM live_runs v CROSS JOIN statuses s WHERE s.instance = v.instance",
      {}, [&](const Row& row) {
        --counts[{row.String(0), row.Int(1)}];
        ++counts[{row.String(0), v1::STATUS_CODE_RUNNING}];
      }));
  std::vector<StatusCount> all;
  for (const auto& [key, count] : counts) {
    if (count <= 0) continue;
    StatusCount& one =
        all.emplace_back(StatusCount{key.first, static_cast<v1::StatusCode>(key.second), count});
    if (one.code != v1::STATUS_CODE_READY) continue;
    SUREFOOT_TRY(database.Query(
        "SELECT since FROM statuses s WHERE code = $1 AND role = $2 AND " NOT_RUNNING
        "ORDER BY since LIMIT 1",
        {one.code, one.role}, [&](const Row& row) { one.oldest = NeverIfNull(row, 0); }));
  }
  return all;
}

absl::StatusOr<std::vector<std::string>> FindExpired(Database& database, absl::Time now,
                                                     absl::Duration retention, int64_t limit) {
  std::vector<std::string> names;
  std::optional<std::string> role = "";
  while (std::ssize(names) < limit) {
    SUREFOOT_ASSIGN_OR_RETURN(role, NextRole(database, v1::STATUS_CODE_FINISHED, *role));
    if (!role) break;
    SUREFOOT_TRY(database.Query(
        R"(SELECT i.name FROM statuses s CROSS JOIN instances i
           WHERE s.code = $1 AND s.role = $2 AND i.id = s.instance
             AND s.since < $3 - coalesce((SELECT retention FROM roles WHERE name = $2), $4)
           ORDER BY s.since LIMIT $5)",
        {v1::STATUS_CODE_FINISHED, *role, absl::ToUnixMillis(now),
         absl::ToInt64Milliseconds(retention), limit - std::ssize(names)},
        [&](const Row& row) { names.push_back(row.String(0)); }));
  }
  return names;
}

absl::StatusOr<Progress> WakeByTimers(Database& database, absl::Time now) {
  // By name, in which order commits take their locks too.
  std::map<std::string, std::pair<InstanceId, int64_t>> timers;
  SUREFOOT_TRY(database.Query(
      R"(SELECT i.name, s.instance, s.until_time FROM statuses s CROSS JOIN instances i
         WHERE s.until_time <= $1 AND i.id = s.instance ORDER BY s.until_time LIMIT $2)",
      {absl::ToUnixMillis(now), kWokenInPortion},
      [&](const Row& row) { timers[row.String(0)] = {InstanceId{row.Int(1)}, row.Int(2)}; }));
  if (timers.empty()) return Progress::kAll;
  const std::string record = RecordOf(kTimerReason);
  database.Begin(Database::Lock::kShared);
  for (const auto& [name, timer] : timers) {
    database.Execute(WAKE "AND until_time = $2", {timer.first, timer.second, Bytes{record}});
  }
  SUREFOOT_TRY(database.Commit());
  return std::ssize(timers) == kWokenInPortion ? Progress::kSome : Progress::kAll;
}

absl::StatusOr<Progress> WakeByNewRoles(Database& database) {
  std::string role;
  std::string last;
  int64_t version = 0;
  int64_t time = 0;
  SUREFOOT_TRY(database.Query(R"(SELECT w.role, w.last_woken, w.version, r.update_time
                                 FROM role_wakeups w CROSS JOIN roles r WHERE r.name = w.role
                                 ORDER BY w.role LIMIT 1)",
                              {}, [&](const Row& row) {
                                role = row.String(0);
                                last = row.String(1);
                                version = row.Int(2);
                                time = row.Int(3);
                              }));
  if (role.empty()) return Progress::kAll;

  std::vector<InstanceId> ids;
  SUREFOOT_TRY(database.Query(
      "SELECT id, name FROM instances WHERE role = $1 AND name > $2 ORDER BY name LIMIT $3",
      {role, std::string(last), kWokenInPortion}, [&](const Row& row) {
        ids.push_back(InstanceId{row.Int(0)});
        last = row.String(1);
      }));
  const std::string record = RecordOf(kNewRoleReason);
  database.Begin(Database::Lock::kShared);
  for (const InstanceId id : ids) {
    database.Execute(WAKE "AND role_version < $4 AND code IN (4, 5, 6) AND cancelled = 0",
                     {id, time, Bytes{record}, version});
  }
  if (std::ssize(ids) < kWokenInPortion) {
    database.Execute("DELETE FROM role_wakeups WHERE role = $1 AND version = $2", {role, version});
  } else {
    database.Execute("UPDATE role_wakeups SET last_woken = $3 WHERE role = $1 AND version = $2",
                     {role, version, last});
  }
  SUREFOOT_TRY(database.Commit());
  return Progress::kSome;
}

}  // namespace surefoot::server
