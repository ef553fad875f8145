#include "server/store/store.h"

namespace surefoot::server {

absl::StatusOr<std::unique_ptr<Store>> Store::Create(std::unique_ptr<Database> writer,
                                                     EventLoops& loops, EventLoop& main_loop) {
  auto store = std::make_unique<Store>(main_loop);
  const auto add = [&](Lane lane, std::unique_ptr<Database> database) {
    // While PostgreSQL works, the main loop can too. SQLite's work is this process's own.
    const bool brief = !store->shared_ && (lane == Lane::kWrite || lane == Lane::kRead);
    const auto turns = brief ? EventLoop::Turns::kTaken : EventLoop::Turns::kNotTaken;
    return Connection{&loops.Add(EventLoop::Round::kOneTask, turns),
                      store->databases_.emplace_back(std::move(database)).get()};
  };
  store->shared_ = writer->shared();
  const Connection first = add(Lane::kWrite, std::move(writer));
  store->lanes_.fill(first);
  for (const Lane lane :
       {Lane::kRead, Lane::kBulkRead, Lane::kLargeRead, Lane::kLease, Lane::kLargeWrite}) {
    const bool writes = lane == Lane::kLease || lane == Lane::kLargeWrite;
    if (writes && !store->shared_) continue;
    SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Database> another, first.database->ConnectAgain());
    if (another) store->lanes_[static_cast<size_t>(lane)] = add(lane, std::move(another));
  }
  return store;
}

// The writer closes last: it holds SQLite's lock file, and moves the log into the database.
Store::~Store() {
  while (!databases_.empty()) databases_.pop_back();
}

void Store::RunInPortions(Lane lane, Portion work, JobDone done) {
  auto job = std::make_unique<Job>(Job{lane, std::move(work), std::move(done)});
  if (lane != Lane::kBulkRead) return RunNextPortion(std::move(job));
  waiting_reads_.push_back(std::move(job));
  StartLongReads();
}

void Store::StartLongReads() {
  constexpr int kMaxLongReads = 4;
  for (; long_reads_ < kMaxLongReads && !waiting_reads_.empty(); waiting_reads_.pop_front()) {
    ++long_reads_;
    RunNextPortion(std::move(waiting_reads_.front()));
  }
}

void Store::RunNextPortion(std::unique_ptr<Job> job) {
  const Lane lane = job->lane;
  const auto portion = [&work = job->work](Database& database) { return work(database); };
  Run(lane, portion,
      [this, job = std::move(job)](const absl::StatusOr<Progress>& progress) mutable {
        if (progress.ok() && *progress == Progress::kSome) return RunNextPortion(std::move(job));
        if (job->lane == Lane::kBulkRead) {
          --long_reads_;
          StartLongReads();
        }
        job->done(progress.status());
      });
}

}  // namespace surefoot::server
