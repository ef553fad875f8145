#include "server/store/store.h"

namespace surefoot::server {

absl::StatusOr<std::unique_ptr<Store>> Store::Create(std::unique_ptr<Database> writer,
                                                     EventLoops& loops, EventLoop& main_loop) {
  auto store = std::make_unique<Store>(main_loop);
  const auto add = [&](std::unique_ptr<Database> database) {
    return Connection{&loops.Add(EventLoop::Round::kOneTask),
                      store->databases_.emplace_back(std::move(database)).get()};
  };
  store->shared_ = writer->shared();
  const Connection first = add(std::move(writer));
  store->lanes_.fill(first);
  for (const Lane lane : {Lane::kRead, Lane::kBulkRead, Lane::kLease}) {
    if (lane == Lane::kLease && !store->shared_) continue;
    SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Database> another, first.database->ConnectAgain());
    if (another) store->lanes_[static_cast<size_t>(lane)] = add(std::move(another));
  }
  return store;
}

// The writer closes last: it holds SQLite's lock file, and moves the log into the database.
Store::~Store() {
  while (!databases_.empty()) databases_.pop_back();
}

void Store::RunInPortions(Lane lane, absl::AnyInvocable<absl::StatusOr<Progress>(Database&)> work,
                          absl::AnyInvocable<void(const absl::Status&)> done) {
  auto kept = std::make_unique<decltype(work)>(std::move(work));
  auto portion = [&work = *kept](Database& database) { return work(database); };
  Run(lane, portion,
      [this, lane, kept = std::move(kept),
       done = std::move(done)](const absl::StatusOr<Progress>& progress) mutable {
        if (!progress.ok() || *progress == Progress::kAll) return done(progress.status());
        RunInPortions(lane, std::move(*kept), std::move(done));
      });
}

}  // namespace surefoot::server
