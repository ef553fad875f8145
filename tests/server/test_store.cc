#include "tests/server/test_store.h"

#include "server/store/columns.h"
#include "server/store/open.h"

namespace surefoot::server {

TestStore::TestStore(bool shared) : shared_(shared), database_(OpenStore(":memory:").value()) {}

std::unique_ptr<TestConnection> TestStore::Connect() {
  return std::make_unique<TestConnection>(*this);
}

absl::Status TestConnection::Query(const char* sql, SqlValues values,
                                   absl::FunctionRef<void(const Row&)> visit) {
  if (fault == Fault::kEverythingFails) return StoreError("injected");
  return inner().Query(sql, values, visit);
}

absl::Status TestConnection::Commit() {
  ++commits;
  if (fault == Fault::kNone) return inner().Commit();
  if (fault == Fault::kAnswerIsLost) {
    SUREFOOT_TRY(inner().Commit());
  } else {
    inner().Rollback();
  }
  return StoreError("injected");
}

Notices TestConnection::TakeNotices() {
  Notices all;
  for (; heard_ < store_.announced_.size(); ++heard_) {
    const Notices& notices = store_.announced_[heard_];
    all.everything |= notices.everything;
    all.instances.insert(all.instances.end(), notices.instances.begin(), notices.instances.end());
  }
  return all;
}

}  // namespace surefoot::server
