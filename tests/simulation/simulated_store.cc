#include "tests/simulation/simulated_store.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "server/store/columns.h"
#include "server/store/open.h"

namespace surefoot::simulation {

using server::Notices;
using server::Row;
using server::SqlValues;

class SimulatedStore::Connection final : public server::Database {
 public:
  Connection(SimulatedStore& store, const Link& link)
      : store_(store),
        scheduler_(store.scheduler_),
        sqlite_(*store.sqlite_),
        link_(link),
        heard_(store.announced_.size()) {}

  bool shared() const override { return store_.shared_; }
  absl::Status Adopt() override { return absl::OkStatus(); }
  absl::StatusOr<std::unique_ptr<Database>> ConnectAgain() override {
    return store_.Connect(link_);
  }

  absl::Status Query(const char* sql, SqlValues values,
                     absl::FunctionRef<void(const Row&)> visit) override {
    if (in_transaction_) return sqlite_.Query(store_.Rewritten(sql), values, visit);
    LetOthersOvertake();
    if (is_cut() || Happens(300)) return server::StoreError("simulated");
    SetClock();
    return sqlite_.Query(store_.Rewritten(sql), values, visit);
  }

  void Begin(Lock lock) override {
    LetOthersOvertake();
    SetClock();
    in_transaction_ = true;
    sqlite_.Begin(lock);
  }

  void Execute(const char* sql, SqlValues values, int64_t* changed) override {
    sqlite_.Execute(store_.Rewritten(sql), values, changed);
    const bool is_claim = absl::StrContains(sql, "revision + 1 = $2");
    if (is_claim && changed != nullptr && *changed == 0) ++store_.lost_races;
  }

  absl::Status Flush() override { return sqlite_.Flush(); }

  absl::Status Commit() override {
    const bool refused = is_cut() || link_.disk_full_until > scheduler_.now() || Happens(60);
    if (!refused) {
      for (Notices& notices : unannounced_) store_.announced_.emplace_back(&link_, notices);
    }
    const absl::Status status = refused ? absl::OkStatus() : sqlite_.Commit();
    Rollback();
    SUREFOOT_TRY(status);
    if (!refused) store_.after_commit();
    const bool answer_lost = !refused && Happens(60);
    if (!refused && !answer_lost) return absl::OkStatus();
    ++store_.failed_commits;
    return store_.plant_.hide_failed_commits ? absl::OkStatus() : server::StoreError("simulated");
  }

  void Rollback() override {
    sqlite_.Rollback();
    in_transaction_ = false;
    unannounced_.clear();
  }

  void Announce(const Notices& notices) override { unannounced_.push_back(notices); }

  // As with PostgreSQL, those that come while the link is cut are lost.
  Notices TakeNotices() override {
    Notices all;
    for (; heard_ < store_.announced_.size(); ++heard_) {
      const auto& [source, notices] = store_.announced_[heard_];
      if (source == &link_) continue;
      all.roles.insert(all.roles.end(), notices.roles.begin(), notices.roles.end());
      all.instances.insert(all.instances.end(), notices.instances.begin(), notices.instances.end());
    }
    all.everything = std::exchange(was_cut_, is_cut());
    return is_cut() ? Notices() : all;
  }

 private:
  bool is_sound() const { return &link_ == &store_.sound_link_; }
  bool is_cut() const { return link_.cut_until > scheduler_.now(); }
  bool Happens(int one_in) { return store_.flaky && !is_sound() && scheduler_.OneIn(one_in); }

  void LetOthersOvertake() {
    if (is_cut() || store_.overtakings_ > 1 || !Happens(8)) return;
    ++store_.overtakings_;
    for (int ticks = scheduler_.Below(12); ticks > 0; --ticks) scheduler_.Tick();
    --store_.overtakings_;
  }

  void SetClock() {
    if (std::exchange(store_.clock_, scheduler_.now()) == scheduler_.now()) return;
    sqlite_.Execute("UPDATE clock SET now = $1", {absl::ToInt64Milliseconds(store_.clock_)});
  }

  SimulatedStore& store_;
  Scheduler& scheduler_;
  Database& sqlite_;
  const Link& link_;
  bool in_transaction_ = false;
  std::vector<Notices> unannounced_;
  size_t heard_;
  bool was_cut_ = false;
};

SimulatedStore::SimulatedStore(Scheduler& scheduler, bool shared, Plant plant)
    : scheduler_(scheduler),
      shared_(shared),
      plant_(std::move(plant)),
      sqlite_(server::OpenStore(":memory:").value()),
      truth_(Connect(sound_link_)) {
  sqlite_->Execute("CREATE TABLE clock AS SELECT 0 AS now");
}

std::unique_ptr<server::Database> SimulatedStore::Connect(const Link& link) {
  return std::make_unique<Connection>(*this, link);
}

const char* SimulatedStore::Rewritten(const char* sql) {
  const auto [text, is_new] = rewritten_.try_emplace(sql);
  if (is_new) {
    text->second = absl::StrReplaceAll(
        sql, {{"{now}", "(SELECT now FROM clock)"}, {plant_.sql, plant_.replacement}});
  }
  return text->second.c_str();
}

}  // namespace surefoot::simulation
