#include "server/store/value_table.h"

#include <algorithm>
#include <limits>
#include <span>
#include <tuple>

#include "planner/semantics/messages.h"
#include "server/store/columns.h"
#include "surefoot/v1/instance_service.pb.h"

#define SELECT_ROWS                                                        \
  "SELECT CAST(0 AS BIGINT), name, record, revision FROM instance_values " \
  "WHERE instance = $1 AND revision > $2 "
#define AND_THE_OTHER_SOURCES                                                           \
  "UNION ALL SELECT 1, NULL, record, revision FROM value_batches "                      \
  "  WHERE instance = $1 AND revision > $2 "                                            \
  "UNION ALL SELECT 2, NULL, record, revision FROM discarded_values "                   \
  "  WHERE role_etag = $4 AND instance = $1 AND revision > $2 "                         \
  "UNION ALL SELECT 3, NULL, NULL, definition_revision FROM heads WHERE instance = $1 " \
  "LIMIT $3"

namespace surefoot::server {
namespace {

constexpr char kAllValues[] = SELECT_ROWS AND_THE_OTHER_SOURCES;
// Each of its first two parts has an index of its own.
constexpr char kChangedValues[] = SELECT_ROWS "AND name LIKE '%]' UNION ALL " SELECT_ROWS
                                              "AND name NOT LIKE '%]' " AND_THE_OTHER_SOURCES;

// So many rows take PostgreSQL a few milliseconds.
constexpr size_t kValuesInBatch = 256;

struct Revised {
  NamedValue value;
  int64_t revision = 0;
  bool discarded = false;  // As of that revision, there is no such value.
};

// What a row of ReadValues' query is.
enum class Source : uint8_t { kRow, kBatch, kDiscards, kHead };

void WriteValueRow(Database& database, InstanceId instance, std::string_view name,
                   std::string_view record, int64_t revision) {
  database.Execute(R"(INSERT INTO instance_values VALUES ($1, $2, $3, $4)
                      ON CONFLICT (instance, name) DO UPDATE SET record = $3, revision = $4
                      WHERE instance_values.revision < $4)",
                   {instance, name, Bytes{record}, revision});
}

void EraseValueRow(Database& database, InstanceId instance, std::string_view name,
                   int64_t revision) {
  database.Execute(
      "DELETE FROM instance_values WHERE instance = $1 AND name = $2 AND revision < $3",
      {instance, name, revision});
}

std::string BatchErasing(std::span<const std::string> names) {
  v1::Instance batch;
  (*batch.mutable_objects())[""].mutable_names()->Add(names.begin(), names.end());
  return batch.SerializeAsString();
}

const v1::Objects& ErasedBy(const v1::Instance& batch) {
  return batch.objects().empty() ? v1::Objects::default_instance()
                                 : batch.objects().begin()->second;
}

void AddDiscards(const v1::Objects& discards, int64_t revision, std::vector<Revised>& found) {
  for (const std::string& name : discards.names()) {
    found.push_back({.value = {name}, .revision = revision, .discarded = true});
  }
}

Value ValueFrom(const v1::Value& message) { return FromMessage(message).value_or(Value()); }

void KeepLatest(std::vector<Revised>& values) {
  std::ranges::sort(values, [](const Revised& a, const Revised& b) {
    return std::tie(a.value.name, b.revision, b.discarded) <
           std::tie(b.value.name, a.revision, a.discarded);
  });
  const auto older = std::ranges::unique(
      values, {}, [](const Revised& one) -> const std::string& { return one.value.name; });
  values.erase(older.begin(), older.end());
  std::erase_if(values, [](const Revised& one) { return one.discarded; });
}

}  // namespace

PackedValues::PackedValues(std::vector<NamedValue> values, std::vector<std::string> erased) {
  if (!erased.empty()) PackErasures(std::move(erased));
  if (values.size() <= kValuesInBatch) {
    for (auto& [name, value] : values) {
      const auto& row = rows_.emplace_back(std::move(name), ToMessage(value).SerializeAsString());
      bytes_ += row.first.size() + row.second.size();
    }
    return;
  }
  std::ranges::sort(values, {}, &NamedValue::name);  // So that a batch's rows share their pages.
  for (size_t first = 0; first < values.size(); first += kValuesInBatch) {
    v1::Instance batch;
    for (size_t i = first; i < std::min(values.size(), first + kValuesInBatch); ++i) {
      (*batch.mutable_state())[values[i].name] = ToMessage(values[i].value);
    }
    bytes_ += batches_.emplace_back(batch.SerializeAsString()).size();
  }
}

void PackedValues::PackErasures(std::vector<std::string> names) {
  if (names.size() <= kValuesInBatch) {
    erased_rows_ = std::move(names);
    return;
  }
  std::ranges::sort(names);
  for (size_t first = 0; first < names.size(); first += kValuesInBatch) {
    const size_t count = std::min(kValuesInBatch, names.size() - first);
    bytes_ += batches_.emplace_back(BatchErasing(std::span(names).subspan(first, count))).size();
  }
}

void PackedValues::Write(Database& database, InstanceId instance, int64_t revision) const {
  for (const auto& [name, record] : rows_) {
    WriteValueRow(database, instance, name, record, revision);
  }
  int64_t number = 0;
  for (const std::string& name : erased_rows_) EraseValueRow(database, instance, name, revision);
  if (!erased_rows_.empty()) {
    // A batch that has yet to be unpacked may bring them back. Batches are unpacked in order.
    database.Execute(R"(INSERT INTO value_batches SELECT $1, $2, $3, $4
                        WHERE EXISTS (SELECT 1 FROM value_batches WHERE instance = $1))",
                     {instance, revision, number++, Bytes{BatchErasing(erased_rows_)}});
  }
  for (const std::string& batch : batches_) {
    database.Execute("INSERT INTO value_batches VALUES ($1, $2, $3, $4)",
                     {instance, revision, number++, Bytes{batch}});
  }
}

absl::StatusOr<std::optional<std::vector<NamedValue>>> ReadValues(Database& database,
                                                                  const ValueQuery& query) {
  std::vector<Revised> found;
  MessageReader reader;
  int64_t rows = 0;
  bool names_repeat = false;
  bool same_definition = false;
  const auto read = [&](const Row& row) {
    ++rows;
    const int64_t revision = row.Int(3);
    switch (static_cast<Source>(row.Int(0))) {
      case Source::kRow: {
        v1::Value message;
        reader.Read(row, 2, message);
        found.push_back({{row.String(1), ValueFrom(message)}, revision});
        break;
      }
      case Source::kBatch: {
        names_repeat = true;
        v1::Instance batch;
        reader.Read(row, 2, batch);
        for (const auto& [name, message] : batch.state()) {
          found.push_back({{name, ValueFrom(message)}, revision});
        }
        AddDiscards(ErasedBy(batch), revision, found);
        break;
      }
      case Source::kDiscards: {
        names_repeat = true;
        v1::Objects discards;
        reader.Read(row, 2, discards);
        AddDiscards(discards, revision, found);
        break;
      }
      case Source::kHead:
        same_definition = revision == query.definition_revision;
        break;
    }
  };
  // One statement sees one moment, so it misses no value that is just being unpacked.
  const int64_t max_rows = query.limit ? *query.limit + 2 : std::numeric_limits<int64_t>::max();
  SUREFOOT_TRY(database.Query(
      query.after_revision ? kChangedValues : kAllValues,
      {query.instance, query.after_revision.value_or(-1), max_rows, query.role_etag}, read));
  SUREFOOT_TRY(reader.status());
  if (rows == max_rows) return std::nullopt;
  if (!same_definition) return absl::AbortedError("the instance has just been changed");

  if (names_repeat) KeepLatest(found);
  std::vector<NamedValue> values;
  values.reserve(found.size());
  for (Revised& one : found) values.push_back(std::move(one.value));
  return values;
}

absl::StatusOr<Progress> UnpackBatch(Database& database, std::optional<InstanceId> instance) {
  std::optional<InstanceId> owner;
  int64_t revision = 0;
  int64_t number = 0;
  v1::Instance batch;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT instance, revision, number, record FROM value_batches
         WHERE instance BETWEEN $1 AND $2 ORDER BY instance, revision, number LIMIT 1)",
      {instance.value_or(InstanceId{0}), instance.value_or(InstanceId{INT64_MAX})},
      [&](const Row& row) {
        owner = InstanceId{row.Int(0)};
        revision = row.Int(1);
        number = row.Int(2);
        reader.Read(row, 3, batch);
      }));
  SUREFOOT_TRY(reader.status());
  if (!owner) return Progress::kAll;

  database.Begin(Database::Lock::kShared);
  // Takes the lock that the instance's writes take, so that it cannot deadlock with them.
  int64_t exists = 0;
  database.Execute("UPDATE heads SET revision = revision WHERE instance = $1", {*owner}, &exists);
  int64_t taken = 0;  // Another server may have come first.
  database.Execute(
      "DELETE FROM value_batches WHERE instance = $1 AND revision = $2 AND number = $3",
      {*owner, revision, number}, &taken);
  if (database.Flush().ok() && exists > 0 && taken > 0) {
    for (const auto& [name, message] : batch.state()) {
      WriteValueRow(database, *owner, name, message.SerializeAsString(), revision);
    }
    for (const std::string& name : ErasedBy(batch).names()) {
      EraseValueRow(database, *owner, name, revision);
    }
  }
  SUREFOOT_TRY(database.Commit());
  return Progress::kSome;
}

void PinValue(Database& database, const std::string& role, const std::string& first,
              const std::string& last, const NamedValue& value) {
  database.Execute(
      R"(INSERT INTO instance_values SELECT id, $4, $5, 0 FROM instances
                      WHERE role = $1 AND name BETWEEN $2 AND $3 ON CONFLICT DO NOTHING)",
      {role, first, last, value.name, Bytes{ToMessage(value.value).SerializeAsString()}});
}

}  // namespace surefoot::server
