#include "tests/server/test_store.h"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/store/columns.h"
#include "server/store/open.h"
#include "server/store/postgres.h"

namespace surefoot::server {
namespace {

// Tests do not depend on how fast the machine is.
constexpr absl::Duration kLongLease = absl::Hours(1);

// Returns the URL of a new schema. `database` is a URL that has a query already.
std::string NewSchema(const std::string& database) {
  static int made = 0;
  const std::string name = absl::StrCat("test_", getpid(), "_", ++made);
  const std::string sql = "CREATE SCHEMA " + name;
  const auto connection = OpenPostgres(database, PostgresTimeouts::Within(kLongLease)).value();
  if (!connection->Query(sql.c_str(), {}, [](const Row&) {}).ok()) std::abort();
  return absl::StrCat(database, "&options=-csearch_path%3D", name);
}

}  // namespace

TestStore::TestStore(bool shared) : shared_(shared) {
  if (const char* postgres = std::getenv("SUREFOOT_TEST_POSTGRES"); postgres != nullptr) {
    url_ = NewSchema(postgres);
  } else {
    sqlite_ = OpenStore(":memory:").value();
  }
}

std::unique_ptr<TestConnection> TestStore::Connect() {
  std::shared_ptr<Database> inner = sqlite_;
  if (!inner) inner = OpenStore(url_, kLongLease).value();
  return std::make_unique<TestConnection>(*this, std::move(inner), nullptr);
}

TestConnection::TestConnection(TestStore& store, std::shared_ptr<Database> inner,
                               TestConnection* first)
    : store_(store),
      inner_(std::move(inner)),
      first_(first == nullptr ? *this : *first),
      heard_(store.announced_.size()) {}

absl::StatusOr<std::unique_ptr<Database>> TestConnection::ConnectAgain() {
  SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Database> another, inner().ConnectAgain());
  if (!another) return nullptr;
  return std::make_unique<TestConnection>(store_, std::move(another), this);
}

absl::Status TestConnection::Ask(absl::FunctionRef<absl::Status()> query) {
  ++first_.queries;
  if (first_.fault == Fault::kEverythingFails) return StoreError("injected");
  absl::Status status = query();
  if (first_.after_next_query) std::exchange(first_.after_next_query, nullptr)();
  return status;
}

absl::Status TestConnection::Query(const char* sql, SqlValues values,
                                   absl::FunctionRef<void(const Row&)> visit) {
  return Ask([&] { return inner().Query(sql, values, visit); });
}

absl::Status TestConnection::QueryEach(const char* sql, std::span<const std::string_view> keys,
                                       absl::FunctionRef<void(const Row&)> visit) {
  return Ask([&] { return inner().QueryEach(sql, keys, visit); });
}

void TestConnection::Begin(Lock lock) {
  if (before_next_transaction) std::exchange(before_next_transaction, nullptr)();
  inner().Begin(lock);
}

absl::Status TestConnection::Commit() {
  ++commits;
  if (first_.fault == Fault::kNone) return inner().Commit();
  if (first_.fault == Fault::kAnswerIsLost) {
    SUREFOOT_TRY(inner().Commit());
  } else {
    inner().Rollback();
  }
  if (--first_.faulty_commits == 0) first_.fault = Fault::kNone;
  return StoreError("injected");
}

void TestConnection::Announce(const Notices& notices) {
  if (!store_.sqlite_) return inner().Announce(notices);
  store_.announced_.push_back(notices);
}

Notices TestConnection::TakeNotices() {
  if (!store_.sqlite_) {
    // What was announced before a round trip has arrived after it.
    inner().Query("SELECT 1", {}, [](const Row&) {}).IgnoreError();
    return inner().TakeNotices();
  }
  Notices all;
  for (; heard_ < store_.announced_.size(); ++heard_) {
    const Notices& notices = store_.announced_[heard_];
    all.roles.insert(all.roles.end(), notices.roles.begin(), notices.roles.end());
    all.instances.insert(all.instances.end(), notices.instances.begin(), notices.instances.end());
  }
  return all;
}

}  // namespace surefoot::server
