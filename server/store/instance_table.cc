#include "server/store/instance_table.h"

#include <array>
#include <utility>

#include "planner/semantics/messages.h"
#include "server/store/columns.h"

// Reads the columns that HeadFrom expects, of the instances `i`.
#define SELECT_HEADS                                                                    \
  "SELECT i.id, i.name, i.role, i.request_id, i.create_time, h.revision, "              \
  "  h.state_revision, h.dispatch, v.run, v.owner, r.version, r.etag, "                 \
  "  (SELECT count(*) FROM leases WHERE owner = v.owner AND expire_time > {now}), "     \
  "  (SELECT count(*) FROM doubts WHERE instance = i.id), "                             \
  "  (SELECT count(*) FROM instance_definitions WHERE instance = i.id) "                \
  "FROM instances i JOIN heads h ON h.instance = i.id JOIN roles r ON r.name = i.role " \
  "  LEFT JOIN live_runs v ON v.instance = i.id "

namespace surefoot::server {
namespace {

InstanceHead HeadFrom(const Row& row, MessageReader& reader) {
  InstanceHead head{.id = row.Int(0),
                    .name = row.String(1),
                    .role = row.String(2),
                    .request_id = row.String(3),
                    .create_time = absl::FromUnixMillis(row.Int(4)),
                    .revision = row.Int(5),
                    .state_revision = row.Int(6),
                    .run_id = row.String(8),
                    .run_owner = row.String(9),
                    .role_version = row.Int(10),
                    .role_etag = row.String(11),
                    .owner_has_lease = row.Int(12) > 0,
                    .has_doubts = row.Int(13) > 0,
                    .has_definition = row.Int(14) > 0};
  if (!row.View(7).empty()) {
    auto dispatch = std::make_shared<v1::Doubt>();
    reader.Read(row, 7, *dispatch);
    head.dispatch = std::move(dispatch);
  }
  return head;
}

NamedValue ValueFrom(const Row& row, MessageReader& reader) {
  v1::Value message;
  reader.Read(row, 1, message);
  return {row.String(0), FromMessage(message).value_or(Value())};
}

// `query` runs a SELECT_HEADS with the visitor that it is given.
template <typename Query>
absl::StatusOr<std::vector<InstanceHead>> CollectHeads(Query query) {
  std::vector<InstanceHead> heads;
  MessageReader reader;
  SUREFOOT_TRY(query([&](const Row& row) { heads.push_back(HeadFrom(row, reader)); }));
  SUREFOOT_TRY(reader.status());
  return heads;
}

}  // namespace

absl::StatusOr<std::optional<InstanceHead>> ReadHead(Database& database, const std::string& name) {
  absl::StatusOr<std::vector<InstanceHead>> heads =
      ReadHeads(database, std::array{std::string_view(name)});
  SUREFOOT_TRY(heads.status());
  if (heads->empty()) return std::nullopt;
  return std::move(heads->front());
}

absl::StatusOr<std::vector<InstanceHead>> ReadHeads(Database& database,
                                                    std::span<const std::string_view> names) {
  return CollectHeads([&](const auto& visit) {
    return database.QueryEach(SELECT_HEADS "WHERE i.name = $1", names, visit);
  });
}

absl::StatusOr<std::vector<InstanceHead>> ListHeads(Database& database, const std::string& role,
                                                    const std::string& after, int64_t limit) {
  return CollectHeads([&](const auto& visit) {
    if (role.empty()) {
      return database.Query(SELECT_HEADS "WHERE i.name > $1 ORDER BY i.name LIMIT $2",
                            {after, limit}, visit);
    }
    return database.Query(SELECT_HEADS "WHERE i.role = $1 AND i.name > $2 ORDER BY i.name LIMIT $3",
                          {role, after, limit}, visit);
  });
}

absl::StatusOr<v1::Instance> ReadDefinition(Database& database, int64_t instance) {
  v1::Instance definition;
  MessageReader reader;
  SUREFOOT_TRY(database.Query("SELECT definition FROM instance_definitions WHERE instance = $1",
                              {instance},
                              [&](const Row& row) { reader.Read(row, 0, definition); }));
  SUREFOOT_TRY(reader.status());
  return definition;
}

absl::StatusOr<std::vector<NamedValue>> ReadValues(Database& database, int64_t instance) {
  std::vector<NamedValue> values;
  MessageReader reader;
  bool exists = false;
  SUREFOOT_TRY(database.Query(
      R"(SELECT v.name, v.record FROM heads h LEFT JOIN variables v ON v.instance = h.instance
         WHERE h.instance = $1)",
      {instance}, [&](const Row& row) {
        exists = true;
        if (!row.View(0).empty()) values.push_back(ValueFrom(row, reader));
      }));
  SUREFOOT_TRY(reader.status());
  if (!exists) return absl::AbortedError("the instance has just been deleted");
  return values;
}

absl::StatusOr<ValuesByInstance> ReadValuesOfPage(Database& database,
                                                  std::span<const InstanceHead> page) {
  constexpr int64_t kTooMany = 4'096;
  ValuesByInstance values;
  for (const InstanceHead& head : page) values.try_emplace(head.id);
  int64_t count = 0;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT v.name, v.record, i.id FROM instances i CROSS JOIN variables v
         WHERE v.instance = i.id AND i.role = $1 AND i.name BETWEEN $2 AND $3 LIMIT $4)",
      {page.front().role, page.front().name, page.back().name, kTooMany}, [&](const Row& row) {
        values[row.Int(2)].push_back(ValueFrom(row, reader));
        ++count;
      }));
  SUREFOOT_TRY(reader.status());
  if (count == kTooMany) values.clear();
  return values;
}

}  // namespace surefoot::server
