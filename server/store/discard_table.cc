#include "server/store/discard_table.h"

#include <optional>

#include "server/store/columns.h"
#include "server/store/value_table.h"
#include "surefoot/v1/instance_service.pb.h"

namespace surefoot::server {
namespace {

// The etag of some version that has lists, and whose check is over. Empty if there is none.
absl::StatusOr<std::string> FindDecidedVersion(Database& database) {
  for (std::string after;;) {
    std::string etag;
    bool undecided = false;
    SUREFOOT_TRY(database.Query(
        R"(SELECT role_etag, (SELECT count(*) FROM role_checks WHERE id = role_etag)
           FROM discarded_values WHERE role_etag > $1 ORDER BY role_etag LIMIT 1)",
        {after}, [&](const Row& row) {
          etag = row.String(0);
          undecided = row.Int(1) > 0;
        }));
    if (!undecided) return etag;
    after = etag;
  }
}

struct DiscardPortion {
  std::vector<DiscardList> lists;
  bool counts = false;  // The lists' version is current.
  // An instance with a batch that would bring discarded values back if it were unpacked later.
  std::optional<InstanceId> packed;
};

absl::StatusOr<DiscardPortion> ReadDiscardPortion(Database& database, const std::string& etag) {
  constexpr int64_t kMostLists = 64;
  DiscardPortion portion;
  size_t names = 0;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT instance, number, revision, record,
           (SELECT count(*) FROM roles WHERE version_etag = $1),
           (SELECT min(revision) FROM value_batches WHERE instance = d.instance)
         FROM discarded_values d WHERE role_etag = $1 ORDER BY instance, number LIMIT $2)",
      {etag, kMostLists}, [&](const Row& row) {
        if (names >= DiscardList::kMostNames) return;
        v1::Objects record;
        reader.Read(row, 3, record);
        names += record.names_size();
        portion.lists.push_back({.instance = InstanceId{row.Int(0)},
                                 .number = row.Int(1),
                                 .revision = row.Int(2),
                                 .names = {record.names().begin(), record.names().end()}});
        portion.counts = row.Int(4) > 0;
        if (!row.IsNull(5) && row.Int(5) <= row.Int(2)) portion.packed = InstanceId{row.Int(0)};
      }));
  SUREFOOT_TRY(reader.status());
  return portion;
}

}  // namespace

void WriteDiscardList(Database& database, const std::string& role_etag, const DiscardList& list) {
  v1::Objects record;
  record.mutable_names()->Add(list.names.begin(), list.names.end());
  database.Execute(
      "INSERT INTO discarded_values VALUES ($1, $2, $3, $4, $5)",
      {role_etag, list.instance, list.number, list.revision, Bytes{record.SerializeAsString()}});
}

void OutdateRunsWithDiscards(Database& database, const std::string& role_etag) {
  database.Execute(R"(UPDATE heads SET revision = revision + 1 WHERE instance IN
                        (SELECT instance FROM live_runs v WHERE EXISTS
                          (SELECT 1 FROM discarded_values
                           WHERE role_etag = $1 AND instance = v.instance)))",
                   {role_etag});
}

absl::StatusOr<Progress> DeleteDiscardedValues(Database& database, const std::string& role_etag) {
  SUREFOOT_ASSIGN_OR_RETURN(const std::string etag,
                            role_etag.empty() ? FindDecidedVersion(database) : role_etag);
  if (etag.empty()) return Progress::kAll;
  SUREFOOT_ASSIGN_OR_RETURN(const DiscardPortion portion, ReadDiscardPortion(database, etag));
  if (portion.lists.empty()) return role_etag.empty() ? Progress::kSome : Progress::kAll;
  if (portion.counts && portion.packed) {
    SUREFOOT_TRY(UnpackBatch(database, portion.packed).status());
    return Progress::kSome;
  }

  // Exclusive, so that it cannot deadlock with writes to the same rows.
  database.Begin(Database::Lock::kExclusive);
  std::vector<int64_t> taken(portion.lists.size());  // Another server may have come first.
  for (size_t i = 0; i < taken.size(); ++i) {
    database.Execute(
        "DELETE FROM discarded_values WHERE role_etag = $1 AND instance = $2 AND number = $3",
        {etag, portion.lists[i].instance, portion.lists[i].number}, &taken[i]);
  }
  database.Flush().IgnoreError();  // Commit returns it.
  for (size_t i = 0; i < taken.size(); ++i) {
    if (!portion.counts || taken[i] == 0) continue;
    const DiscardList& list = portion.lists[i];
    for (const std::string& name : list.names) {
      database.Execute(
          "DELETE FROM instance_values WHERE instance = $1 AND name = $2 AND revision <= $3",
          {list.instance, name, list.revision});
    }
  }
  SUREFOOT_TRY(database.Commit());
  return Progress::kSome;
}

}  // namespace surefoot::server
