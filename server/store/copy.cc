#include "server/store/copy.h"

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "server/store/columns.h"
#include "server/store/schema.h"
#include "server/store/sqlite.h"

namespace surefoot::server {
namespace {

// PostgreSQL sends a query's rows all at once, and a row may have megabytes.
constexpr int64_t kRowsInPage = 1'024;
constexpr int64_t kBytesInPage = 8 << 20;

// The statements that copy one table, a page at a time in the order of its key.
struct TableCopy {
  enum class Type : uint8_t { kNumber, kText, kBytes };

  std::vector<Type> types;  // Of the columns. Those of the key come first.
  size_t key_size = 0;
  // Each takes the number of rows. That for a later page then takes the key of the row before it.
  struct Queries {
    std::string sizes;
    std::string rows;
  };
  Queries first_page;
  Queries later_page;
  std::string insert;
};

std::string Placeholders(size_t first, size_t count) {
  std::string list = absl::StrCat("$", first);
  for (size_t i = 1; i < count; ++i) absl::StrAppend(&list, ", $", first + i);
  return list;
}

absl::StatusOr<TableCopy> PlanTableCopy(Database& model, const std::string& table) {
  using enum TableCopy::Type;
  TableCopy copy;
  std::vector<std::string> names;
  SUREFOOT_TRY(model.Query("SELECT name, type, pk FROM pragma_table_info($1) ORDER BY pk = 0, pk",
                           {table}, [&](const Row& row) {
                             names.push_back(row.String(0));
                             const std::string_view type = row.View(1);
                             const auto other = type == "BLOB" ? kBytes : kNumber;
                             copy.types.push_back(type == "TEXT" ? kText : other);
                             if (row.Int(2) > 0) ++copy.key_size;
                           }));
  const std::string columns = absl::StrJoin(names, ", ");
  std::string size = "0";
  for (size_t i = 0; i < names.size(); ++i) {
    if (copy.types[i] == kBytes) absl::StrAppend(&size, " + coalesce(length(", names[i], "), 0)");
  }
  names.resize(copy.key_size);
  const std::string key = absl::StrJoin(names, ", ");
  const auto queries = [&](const std::string& where) {
    const std::string rest = absl::StrCat(" FROM ", table, where, " ORDER BY ", key, " LIMIT $1");
    return TableCopy::Queries{absl::StrCat("SELECT CAST(", size, " AS BIGINT)", rest),
                              absl::StrCat("SELECT ", columns, rest)};
  };
  copy.first_page = queries("");
  copy.later_page =
      queries(absl::StrCat(" WHERE (", key, ") > (", Placeholders(2, names.size()), ")"));
  copy.insert = absl::StrCat("INSERT INTO ", table, " (", columns, ") VALUES (",
                             Placeholders(1, copy.types.size()), ")");
  return copy;
}

// It learns the tables from an empty store in memory, so that it knows of every one.
absl::StatusOr<std::vector<TableCopy>> PlanCopy(std::span<const Migration> migrations) {
  SUREFOOT_ASSIGN_OR_RETURN(const std::unique_ptr<Database> model, OpenSqlite(":memory:"));
  SUREFOOT_TRY(Migrate(*model, migrations));
  std::vector<std::string> tables;
  SUREFOOT_TRY(model->Query("{tables} AND name <> 'surefoot_schema'", {},
                            [&](const Row& row) { tables.push_back(row.String(0)); }));
  std::vector<TableCopy> copies;
  for (const std::string& table : tables) {
    SUREFOOT_ASSIGN_OR_RETURN(copies.emplace_back(), PlanTableCopy(*model, table));
  }
  return copies;
}

SqlValue ValueIn(const Row& row, int column, TableCopy::Type type) {
  if (row.IsNull(column)) return nullptr;
  if (type == TableCopy::Type::kNumber) return row.Int(column);
  if (type == TableCopy::Type::kText) return row.View(column);
  return Bytes{row.View(column)};
}

// A row's key, which outlasts the row.
class KeptKey {
 public:
  KeptKey() = default;
  explicit KeptKey(SqlValues key) : values_(key.begin(), key.end()), texts_(key.size()) {
    for (size_t i = 0; i < values_.size(); ++i) {
      std::string_view* view = std::get_if<std::string_view>(&values_[i].content);
      if (auto* bytes = std::get_if<Bytes>(&values_[i].content)) view = &bytes->data;
      if (view != nullptr) *view = texts_[i].assign(*view);
    }
  }
  KeptKey(KeptKey&&) = default;
  KeptKey& operator=(KeptKey&&) = default;

  SqlValues values() const { return values_; }

 private:
  std::vector<SqlValue> values_;
  std::vector<std::string> texts_;
};

absl::StatusOr<int64_t> CopyTable(const TableCopy& copy, Database& source, Database& target) {
  int64_t copied = 0;
  for (KeptKey after;;) {
    const TableCopy::Queries& page = copied == 0 ? copy.first_page : copy.later_page;
    std::vector<SqlValue> arguments = {kRowsInPage};
    arguments.insert(arguments.end(), after.values().begin(), after.values().end());
    int64_t rows = 0;
    int64_t bytes = 0;
    SUREFOOT_TRY(source.Query(page.sizes.c_str(), arguments, [&](const Row& row) {
      if (bytes < kBytesInPage) ++rows;
      bytes += row.Int(0);
    }));
    if (rows == 0) return copied;

    arguments.front() = rows;
    KeptKey last;
    std::vector<SqlValue> values;
    SUREFOOT_TRY(source.Query(page.rows.c_str(), arguments, [&](const Row& row) {
      values.clear();
      for (const TableCopy::Type type : copy.types) {
        values.push_back(ValueIn(row, static_cast<int>(values.size()), type));
      }
      target.Execute(copy.insert.c_str(), values);
      ++copied;
      if (--rows == 0) last = KeptKey(SqlValues(values).first(copy.key_size));
    }));
    SUREFOOT_TRY(target.Flush());
    if (rows != 0) return StoreError("its index and its rows disagree: it is damaged");
    after = std::move(last);
  }
}

absl::Status CheckNoTables(Database& database) {
  bool empty = true;
  SUREFOOT_TRY(database.Query("{tables}", {}, [&](const Row&) { empty = false; }));
  if (empty) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the database has tables already: name an empty one, on which no server has started");
}

}  // namespace

absl::StatusOr<int64_t> CopyStore(std::unique_ptr<Database> source,
                                  std::unique_ptr<Database> target) {
  std::vector<TableCopy> copies;
  const absl::Cleanup close_before_their_sql_goes = [&] {
    source.reset();
    target.reset();
  };
  source->Begin(Database::Lock::kSnapshot);
  SUREFOOT_ASSIGN_OR_RETURN(const int64_t version,
                            SchemaVersion(*source, std::ssize(Migrations())));
  if (version == 0) return absl::FailedPreconditionError("there is no store in it: it is empty");
  const std::span<const Migration> migrations = Migrations().first(version);
  SUREFOOT_ASSIGN_OR_RETURN(copies, PlanCopy(migrations));

  int64_t rows = 0;
  SUREFOOT_TRY(target->InTransaction(Database::Lock::kMigration, [&]() -> absl::Status {
    SUREFOOT_TRY(CheckNoTables(*target));
    ApplyMigrations(*target, migrations, 0);
    for (const TableCopy& copy : copies) {
      SUREFOOT_ASSIGN_OR_RETURN(const int64_t copied, CopyTable(copy, *source, *target));
      rows += copied;
    }
    return absl::OkStatus();
  }));
  return rows;
}

}  // namespace surefoot::server
