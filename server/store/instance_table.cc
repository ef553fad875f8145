#include "server/store/instance_table.h"

#include <array>
#include <utility>

#include "server/store/columns.h"
#include "server/store/doubt_table.h"
#include "server/store/memory_table.h"
#include "server/store/status_table.h"

// Reads the columns that HeadFrom expects, of the instances `i`.
#define SELECT_HEADS                                                                    \
  "SELECT i.id, i.name, i.role, i.request_id, i.create_time, "                          \
  "  h.revision, h.state_revision, h.definition_revision, "                             \
  "  v.run, v.owner, v.cancelled, h.dispatch, r.version, r.version_etag, "              \
  "  (SELECT count(*) FROM leases WHERE owner = v.owner AND expire_time > {now}), "     \
  "  (SELECT count(*) FROM doubts WHERE instance = i.id), "                             \
  "  (SELECT max(revision) FROM value_batches WHERE instance = i.id), "                 \
  "  h.definition_bytes, (SELECT max(number) FROM memories WHERE instance = i.id), "    \
  "  r.update_time, h.last_removal, " STANDING_COLUMNS                                  \
  "FROM instances i JOIN heads h ON h.instance = i.id JOIN roles r ON r.name = i.role " \
  "  JOIN statuses s ON s.instance = i.id LEFT JOIN live_runs v ON v.instance = i.id "

namespace surefoot::server {
namespace {

InstanceHead HeadFrom(const Row& row, MessageReader& reader) {
  InstanceHead head{.id = InstanceId{row.Int(0)},
                    .name = row.String(1),
                    .role = row.String(2),
                    .request_id = row.String(3),
                    .create_time = absl::FromUnixMillis(row.Int(4)),
                    .revision = row.Int(5),
                    .state_revision = row.Int(6),
                    .definition_revision = row.Int(7),
                    .definition_bytes = static_cast<size_t>(row.Int(17)),
                    .last_removal = row.Int(20),
                    .run_id = row.String(8),
                    .run_owner = row.String(9),
                    .run_cancelled = row.Int(10) != 0,
                    .standing = StandingFrom(row, 21, reader),
                    .role_version = row.Int(12),
                    .role_etag = row.String(13),
                    .role_time = absl::FromUnixMillis(row.Int(19)),
                    .owner_has_lease = row.Int(14) > 0,
                    .has_doubts = row.Int(15) > 0,
                    .has_value_batches = row.Int(16) > 0,
                    .has_memory = row.Int(18) > 0};
  if (!row.View(11).empty()) {
    auto dispatch = std::make_shared<v1::Doubt>();
    reader.Read(row, 11, *dispatch);
    head.dispatch = std::move(dispatch);
  }
  return head;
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
  SUREFOOT_ASSIGN_OR_RETURN(std::vector<InstanceHead> heads,
                            ReadHeads(database, std::array{std::string_view(name)}));
  if (heads.empty()) return std::nullopt;
  return std::move(heads.front());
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

absl::StatusOr<std::vector<InstanceHead>> ListHeadsWithDefinitions(Database& database,
                                                                   const std::string& role,
                                                                   const std::string& after,
                                                                   int64_t limit) {
  return CollectHeads([&](const auto& visit) {
    return database.Query(SELECT_HEADS R"(
        WHERE i.role = $1 AND i.name > $2 AND h.definition_bytes > 0
        ORDER BY i.name LIMIT $3)",
                          {role, after, limit}, visit);
  });
}

absl::StatusOr<std::vector<DefinitionPart>> ReadDefinition(Database& database,
                                                           const InstanceHead& head,
                                                           std::optional<int64_t> after_revision) {
  std::vector<DefinitionPart> parts;
  if (head.definition_bytes == 0 || after_revision == head.definition_revision) return parts;
  SUREFOOT_TRY(database.Query(
      R"(SELECT number, record FROM definition_parts WHERE instance = $1 AND revision > $2
         ORDER BY number)",
      {head.id, after_revision.value_or(-1)},
      [&](const Row& row) { parts.push_back({row.Int(0), row.String(1)}); }));
  return parts;
}

absl::StatusOr<std::optional<InstanceRows>> ReadInstance(Database& database, InstanceHead head,
                                                         const InstanceHead* known,
                                                         std::optional<int64_t> max_values) {
  InstanceRows rows;
  // A lower revision means that the database has gone back, as to a standby that lagged.
  rows.complete = known == nullptr || known->id != head.id || known->role_etag != head.role_etag ||
                  known->revision > head.revision || known->last_removal != head.last_removal;
  SUREFOOT_ASSIGN_OR_RETURN(
      rows.definition,
      ReadDefinition(database, head,
                     rows.complete ? std::nullopt : std::optional(known->definition_revision)));
  if (head.has_doubts) {
    SUREFOOT_ASSIGN_OR_RETURN(rows.doubts, ReadDoubts(database, head.id));
  }
  if (head.has_memory) {
    SUREFOOT_ASSIGN_OR_RETURN(rows.memory, ReadMemory(database, head.id));
  }
  // Last, so that a doubt which another server resolves meanwhile is not gone without its values.
  // They may be newer than the head, but then no write that rests on them can succeed.
  const ValueQuery query = {
      .instance = head.id,
      .definition_revision = head.definition_revision,
      .role_etag = head.role_etag,
      .after_revision = rows.complete ? std::nullopt : std::optional(known->revision),
      .limit = max_values};
  SUREFOOT_ASSIGN_OR_RETURN(std::optional<std::vector<NamedValue>> values,
                            ReadValues(database, query));
  if (!values) return std::nullopt;
  rows.values = *std::move(values);
  rows.head = std::move(head);
  return rows;
}

}  // namespace surefoot::server
