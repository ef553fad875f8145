#include "server/runs/dispatcher.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "server/instances/role_loader.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

constexpr absl::Duration kBetweenPolls = absl::Seconds(1);
// Of instances being loaded for workers; and of those handed out in one task.
constexpr int kMostAtOnce = 128;

v1::Serving Compare(const v1::ServedRole& bodies, const RoleVersion& version) {
  constexpr int kMostMissing = 100;
  v1::Serving serving;
  serving.set_role_version(version.stored.version());
  const absl::flat_hash_set<absl::string_view> has(bodies.actions().begin(),
                                                   bodies.actions().end());
  for (const Action& action : version.role->actions) {
    if (serving.missing_actions_size() == kMostMissing) break;
    if (!has.contains(action.name)) serving.add_missing_actions(action.name);
  }
  if (serving.missing_actions().empty()) return serving;
  serving.set_problem(absl::StrCat("this worker has no body for `", serving.missing_actions(0),
                                   serving.missing_actions_size() > 1 ? "` and others" : "`",
                                   ", which version ", serving.role_version(), " of `",
                                   bodies.name(), "` has"));
  return serving;
}

}  // namespace

Dispatcher::Dispatcher(const RunContext& context, const OpenRuns& runs, Metrics& metrics)
    : context_(context.server), instances_(context.instances), runs_(runs), metrics_(metrics) {
  instances_.set_listener(this);
}

void Dispatcher::Join(const WorkerPtr& worker, v1::ServedRole bodies, RolePtr version) {
  const std::string name = bodies.name();
  const auto [place, is_new] = roles_.try_emplace(name);
  ServedRole& role = place->second;
  if (is_new) {
    const auto changed = [this] { DispatchSoon(); };
    role.runs = std::make_shared<DueQueue>(context_, name, Errand::kRun, changed);
    role.doubts = std::make_shared<DueQueue>(context_, name, Errand::kResolveDoubt, changed);
  }
  if (!role.version || version->stored.version() >= role.version->stored.version()) {
    SetVersion(name, role, std::move(version));
  }
  worker->joined_ = true;
  Introduce(name, role, role.seats.emplace_back(Seat{worker, std::move(bodies)}));
  CountWorkers(name, role);
  DispatchSoon();
  if (!std::exchange(polling_, true)) context_.loop.After(kBetweenPolls, [this] { Poll(); });
}

void Dispatcher::Quit(Worker& worker) {
  worker.joined_ = false;
  for (auto& [name, role] : roles_) {
    const auto is_its = [&](const Seat& seat) { return seat.worker.get() == &worker; };
    if (std::erase_if(role.seats, is_its) > 0) CountWorkers(name, role);
  }
  std::erase_if(roles_, [](const auto& entry) { return entry.second.seats.empty(); });
}

void Dispatcher::Release(Worker& worker, const Offer& offer) { Forget(worker, offer.name); }

void Dispatcher::TakeBack(const WorkerPtr& worker, Offer offer,
                          std::optional<std::string> refusal) {
  const std::string name = offer.name;
  const auto done = [this, worker, name, at_once = !refusal] {
    if (at_once) OnNotices({.everything = true});  // That may have needed no write.
    Forget(*worker, name);
  };
  instances_.Submit(name, MakeTakingBack(context_, std::move(offer), std::move(refusal), done));
}

void Dispatcher::Forget(Worker& worker, const std::string& name) {
  --worker.in_hand_;
  const std::unique_ptr<InstanceHead> rested = std::move(in_hand_.extract(name).mapped());
  if (rested) OnRest(*rested);
  DispatchSoon();
}

void Dispatcher::OnRest(const InstanceHead& head) {
  if (roles_.empty()) return;
  const auto role = roles_.find(head.role);
  if (role == roles_.end()) return;
  const Standing& standing = *head.standing;
  const bool ever_due = standing.due != absl::InfiniteFuture();
  if (const auto held = in_hand_.find(head.name); held != in_hand_.end()) {
    held->second = ever_due ? std::make_unique<InstanceHead>(head) : nullptr;
    return;
  }
  if (!ever_due) return;
  const bool in_doubt = standing.code == v1::STATUS_CODE_IN_DOUBT;
  (in_doubt ? role->second.doubts : role->second.runs)->Note(head.name, standing.due);
  DispatchSoon();
}

void Dispatcher::OnNotices(const Notices& notices) {
  for (const std::string& name : notices.roles) LoadRole(name);
  if (roles_.empty() || (!notices.everything && notices.instances.empty())) return;
  for (auto& [name, role] : roles_) {
    role.runs->Invalidate();
    role.doubts->Invalidate();
  }
  DispatchSoon();
}

void Dispatcher::Poll() {
  polling_ = !roles_.empty();
  if (!polling_) return;
  Notices all = {.everything = true};
  for (const auto& [name, role] : roles_) all.roles.push_back(name);
  OnNotices(all);
  context_.loop.After(kBetweenPolls, [this] { Poll(); });
}

void Dispatcher::LoadRole(const std::string& name) {
  const auto role = roles_.find(name);
  if (role == roles_.end() || std::exchange(role->second.loading, true)) return;
  context_.roles.Load(name, [this, name](const absl::StatusOr<RolePtr>& version) {
    const auto still_served = roles_.find(name);
    if (still_served == roles_.end()) return;
    still_served->second.loading = false;
    if (!IsTransient(version.status())) SetVersion(name, still_served->second, version);
    DispatchSoon();
  });
}

void Dispatcher::SetVersion(const std::string& name, ServedRole& role,
                            const absl::StatusOr<RolePtr>& version) {
  const auto etag = [](const RolePtr& one) { return one ? one->stored.etag() : ""; };
  const RolePtr earlier = std::exchange(role.version, version.value_or(nullptr));
  if (etag(earlier) == etag(role.version)) return;
  for (Seat& seat : role.seats) Introduce(name, role, seat);
  CountWorkers(name, role);
  role.runs->Invalidate();
  role.doubts->Invalidate();
}

void Dispatcher::Introduce(const std::string& name, const ServedRole& role, Seat& seat) {
  v1::Serving serving;
  if (role.version) {
    serving = Compare(seat.bodies, *role.version);
  } else {
    serving.set_problem(absl::StrCat("the role `", name, "` is deleted, or cannot be read"));
  }
  serving.set_role(name);
  seat.has_all_bodies = serving.problem().empty();
  if (!seat.has_all_bodies) {
    Log(LogLevel::kWarning, "a worker gets no instances",
        {{"role", name}, {"detail", serving.problem()}});
  }
  seat.worker->Tell(std::move(serving));
}

void Dispatcher::CountWorkers(const std::string& name, const ServedRole& role) {
  metrics_.SetWorkers(name, std::ranges::count(role.seats, true, &Seat::has_all_bodies));
}

void Dispatcher::DispatchSoon() {
  if (roles_.empty() || std::exchange(dispatch_posted_, true)) return;
  context_.loop.Post([this] {
    dispatch_posted_ = false;
    for (int i = 0; i < kMostAtOnce; ++i) {
      if (!DispatchOne()) return;
    }
    DispatchSoon();
  });
}

// Offers the instance that has been due longest, of all that some worker has room for.
bool Dispatcher::DispatchOne() {
  if (offering_ >= std::min(kMostAtOnce, runs_.room())) return false;
  struct Choice {
    ServedRole* role = nullptr;
    DueQueue* queue = nullptr;
    Errand errand = Errand::kRun;
    size_t seat = 0;
    absl::Time due = absl::InfiniteFuture();
  } best;
  for (auto& [name, role] : roles_) {
    for (const Errand errand : {Errand::kResolveDoubt, Errand::kRun}) {
      const std::optional<size_t> seat = FindSeat(role, errand);
      if (!seat) continue;
      DueQueue& queue = errand == Errand::kRun ? *role.runs : *role.doubts;
      const DueInstance* const front = queue.Front(in_hand_.size());
      if (front != nullptr && front->due < best.due)
        best = {&role, &queue, errand, *seat, front->due};
    }
  }
  if (best.role == nullptr) return false;

  const std::string name = best.queue->Pop().name;
  if (!in_hand_.try_emplace(name).second) return true;
  const WorkerPtr worker = best.role->seats[best.seat].worker;
  const RolePtr version = best.role->version;
  best.role->next_seat = best.seat + 1;
  ++worker->in_hand_;
  ++offering_;
  Offer offer = {.name = name, .errand = best.errand, .role_etag = version->stored.etag()};
  instances_.Submit(name, MakeOffering(context_, std::move(offer),
                                       [this, worker, version, name](absl::StatusOr<Offer> made) {
                                         OnOffered(worker, version, name, std::move(made));
                                       }));
  return true;
}

std::optional<size_t> Dispatcher::FindSeat(const ServedRole& role, Errand errand) {
  for (size_t turn = 0; turn < role.seats.size(); ++turn) {
    const size_t index = (role.next_seat + turn) % role.seats.size();
    const Seat& seat = role.seats[index];
    if (seat.has_all_bodies && seat.worker->in_hand_ < seat.worker->concurrency &&
        (errand == Errand::kRun || seat.bodies.resolves_doubts())) {
      return index;
    }
  }
  return std::nullopt;
}

void Dispatcher::OnOffered(const WorkerPtr& worker, const RolePtr& version, const std::string& name,
                           absl::StatusOr<Offer> offer) {
  --offering_;
  const std::string& role_name = version->role->name;
  if (!offer.ok()) {
    if (absl::IsOutOfRange(offer.status())) LoadRole(role_name);
    return Forget(*worker, name);
  }
  const auto role = roles_.find(role_name);
  if (!worker->joined_ || role == roles_.end() || !role->second.version ||
      role->second.version->stored.etag() != offer->role_etag) {
    return TakeBack(worker, *std::move(offer), std::nullopt);
  }
  in_hand_[name] = nullptr;  // Its own claim is no news.
  (offer->errand == Errand::kRun ? role->second.runs : role->second.doubts)->NoteProgress();
  worker->Assign(*std::move(offer), version->stored.version());
  DispatchSoon();
}

}  // namespace surefoot::server
