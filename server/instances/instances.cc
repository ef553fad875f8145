#include "server/instances/instances.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

// Lost races in a row, after which an operation gives up.
constexpr int kMaxRaces = 200;
constexpr size_t kKeptBatchRoom = 256;

void Notify(Resident& resident, const Instance* now, std::span<const NamedValue> changed) {
  // A copy, because an observer may leave.
  const absl::InlinedVector<InstanceObserver*, 4> observers(resident.observers.begin(),
                                                            resident.observers.end());
  for (InstanceObserver* observer : observers) {
    observer->OnChange(now, changed);
  }
}

// Runs keep their version of a role, so only watches care when one of `roles` changes.
bool IsWatched(const Resident& resident, const std::vector<std::string>& roles) {
  return resident.observers.size() > (resident.local_run.empty() ? 0 : 1) && resident.instance &&
         std::ranges::find(roles, resident.instance->head.role) != roles.end();
}

}  // namespace

struct Instances::Entry {
  enum class Waiting : uint8_t { kNo, kForRead, kForOwnWrite, kForAbandonedRun };

  void FinishFirst(const absl::Status& status) {
    const std::unique_ptr<Operation> operation = std::move(queue.front());
    queue.pop_front();
    races = 0;
    if (read_for > 0) --read_for;
    operation->Finish(resident, status);
  }

  Resident resident;
  std::list<std::unique_ptr<Operation>> queue;
  Waiting waiting = Waiting::kNo;  // On behalf of the first operation.
  size_t read_for = 0;             // How many of the operations came before it was last read.
  bool busy = false;               // One of its operations or observers is being called.
  bool stale = true;               // The store may hold something else.
  uint64_t role_changes = 0;       // RoleCatalog::changes when it was last read.
  int races = 0;
  std::optional<std::list<Entry*>::iterator> parking;
};

class Instances::Visitor final : public Operation {
 public:
  explicit Visitor(Instances& instances) : instances_(instances) {}

  absl::Status Decide(Resident&, std::optional<InstanceWrite>&) override {
    return absl::OkStatus();
  }
  void Finish(Resident& resident, const absl::Status& status) override {
    if (IsTransient(status)) instances_.failed_visits_.insert(resident.name);
  }

 private:
  Instances& instances_;
};

Instances::Instances(Database& database, EventLoop& loop, RoleCatalog& roles, Metrics& metrics,
                     std::string self, size_t cache_bytes)
    : database_(database),
      loop_(loop),
      roles_(roles),
      metrics_(metrics),
      self_(std::move(self)),
      cache_bytes_(cache_bytes) {}

Instances::~Instances() = default;

void Instances::Submit(const std::string& name, std::unique_ptr<Operation> operation) {
  std::unique_ptr<Entry>& place = entries_[name];
  if (!place) place = std::make_unique<Entry>(Entry{.resident = {.name = name}});
  Entry& entry = *place;
  if (entry.parking) {
    parked_.erase(*std::exchange(entry.parking, std::nullopt));
    parked_bytes_ -= entry.resident.instance->bytes;
  }
  entry.queue.push_back(std::move(operation));
  Pump(entry);
}

void Instances::Forget(const std::string& name, InstanceObserver& observer) {
  const auto found = entries_.find(name);
  if (found != entries_.end() && std::erase(found->second->resident.observers, &observer) > 0) {
    Pump(*found->second);
  }
}

void Instances::Visit(const std::string& name) { Submit(name, std::make_unique<Visitor>(*this)); }

void Instances::RetryVisits() {
  for (const std::string& name : std::exchange(failed_visits_, {})) Visit(name);
}

void Instances::Heed(const Notices& notices) {
  std::vector<std::string> names = notices.instances;
  if (notices.everything || !notices.roles.empty()) {
    for (const auto& [name, entry] : entries_) {
      if (notices.everything || IsWatched(entry->resident, notices.roles)) names.push_back(name);
    }
  }
  for (const std::string& name : names) {
    const auto found = entries_.find(name);
    if (found != entries_.end() && !found->second->resident.observers.empty()) Visit(name);
  }
}

void Instances::AnnounceShutdown() {
  std::vector<InstanceObserver*> all;
  for (const auto& [name, entry] : entries_) {
    all.insert(all.end(), entry->resident.observers.begin(), entry->resident.observers.end());
  }
  for (InstanceObserver* observer : all) observer->OnShutdown();
}

std::string Instances::FindRunning(const std::string& role) const {
  for (const auto& [name, entry] : entries_) {
    const Resident& resident = entry->resident;
    if (!resident.local_run.empty() && resident.instance && resident.instance->head.role == role) {
      return name;
    }
  }
  return "";
}

// Takes the entry's operations until one has to wait for the store. It may delete the entry.
void Instances::Pump(Entry& entry) {
  if (entry.busy || entry.waiting != Entry::Waiting::kNo) return;
  entry.busy = true;
  std::optional<InstanceWrite> write;
  while (!write && !entry.queue.empty()) {
    if (MustRead(entry)) {
      entry.waiting = Entry::Waiting::kForRead;
      entry.busy = false;
      if (unread_.empty()) loop_.Post([this] { Read(); });
      return unread_.push_back(&entry);
    }
    absl::Status status;
    const bool abandoned = IsAbandoned(entry);
    if (abandoned) {
      absl::StatusOr<InstanceWrite> ending =
          EndStoredRun(database_, *entry.resident.instance, v1::FAILURE_INTERRUPTED,
                       "the server that drove the run stopped, or lost its store");
      status = ending.status();
      if (ending.ok()) write = *std::move(ending);
    } else {
      status = entry.queue.front()->Decide(entry.resident, write);
      if (write) status.Update(CheckSize(*write, entry.resident.instance));
    }
    if (status.ok() && write) {
      entry.waiting = abandoned ? Entry::Waiting::kForAbandonedRun : Entry::Waiting::kForOwnWrite;
    } else {
      write.reset();
      entry.FinishFirst(status);
    }
  }
  entry.busy = false;
  if (!write) return Park(entry);
  if (batch_.empty()) loop_.Post([this] { Commit(); });
  batch_.push_back(*std::move(write));
}

// One read serves all the operations that came before it: none of them could know of a later write.
bool Instances::MustRead(const Entry& entry) const {
  if (entry.stale) return true;
  if (entry.queue.front()->tolerates_lag()) return false;
  return entry.role_changes != roles_.changes() || (database_.shared() && entry.read_for == 0);
}

void Instances::Read() {
  const std::vector<Entry*> entries = std::exchange(unread_, {});
  std::vector<std::string_view> names;
  for (Entry* entry : entries) {
    names.emplace_back(entry->resident.name);
    entry->read_for = entry->queue.size();
  }
  absl::StatusOr<std::vector<InstanceHead>> heads = ReadHeads(database_, names);
  size_t next = 0;
  for (Entry* entry : entries) {
    entry->busy = true;
    entry->waiting = Entry::Waiting::kNo;
    absl::Status status = heads.status();
    if (status.ok()) {
      const bool exists = next < heads->size() && (*heads)[next].name == entry->resident.name;
      status = Refresh(*entry, exists ? &(*heads)[next++] : nullptr);
    }
    if (!status.ok()) {
      entry->read_for = 0;
      // ABORTED says that it was deleted under the read, which is then repeated.
      if (!absl::IsAborted(status)) entry->FinishFirst(status);
    }
    entry->busy = false;
    Pump(*entry);
  }
}

// Makes the copy in memory match the store, and tells the observers what that changed.
absl::Status Instances::Refresh(Entry& entry, InstanceHead* head) {
  std::optional<Instance>& instance = entry.resident.instance;
  if (instance && (head == nullptr || head->id != instance->head.id)) {
    instance.reset();
    Notify(entry.resident, nullptr, {});
  }
  if (head != nullptr && instance && head->revision == instance->head.revision &&
      head->role_etag == instance->head.role_etag) {
    instance->head = std::move(*head);
  } else if (head != nullptr) {
    absl::StatusOr<Instance> loaded =
        Instance::Load(database_, roles_, std::move(*head), instance ? &*instance : nullptr);
    SUREFOOT_TRY(loaded.status());
    std::vector<NamedValue> changed;
    if (instance && !entry.resident.observers.empty()) {
      changed = Differences(instance->state, loaded->state);
    }
    instance = *std::move(loaded);
    Notify(entry.resident, &*instance, changed);
  }
  entry.stale = false;
  entry.role_changes = roles_.changes();
  return absl::OkStatus();
}

bool Instances::IsAbandoned(const Entry& entry) const {
  if (!entry.resident.instance) return false;
  const InstanceHead& head = entry.resident.instance->head;
  if (head.run_id.empty() || head.run_id == entry.resident.local_run) return false;
  return head.run_owner == self_ || !head.owner_has_lease;
}

void Instances::Commit() {
  committing_.swap(batch_);
  const std::vector<InstanceWrite>& writes = committing_;
  const absl::Time start = absl::Now();
  const absl::StatusOr<std::vector<bool>> applied = CommitWrites(database_, writes);
  metrics_.CountCommit(writes.size(), absl::Now() - start, applied.ok());
  if (!applied.ok()) {
    Log(LogLevel::kError, "commit failed",
        {{"error", std::string(applied.status().message())}, {"writes", std::ssize(writes)}});
  }
  for (size_t i = 0; i < writes.size(); ++i) {
    Entry& entry = *entries_.at(writes[i].head.name);
    entry.busy = true;
    Settle(entry, writes[i], applied.ok() ? absl::StatusOr<bool>((*applied)[i]) : applied.status());
    entry.busy = false;
    Pump(entry);
  }
  committing_.clear();
  if (committing_.capacity() > kKeptBatchRoom) committing_.shrink_to_fit();
}

void Instances::Settle(Entry& entry, const InstanceWrite& write,
                       const absl::StatusOr<bool>& applied) {
  const bool for_operation =
      std::exchange(entry.waiting, Entry::Waiting::kNo) == Entry::Waiting::kForOwnWrite;
  if (!applied.ok() || !*applied) {
    entry.stale = true;
    if (!applied.ok()) return entry.FinishFirst(applied.status());
    if (for_operation) entry.queue.front()->Retract();
    if (++entry.races < kMaxRaces) return;
    return entry.FinishFirst(
        Error(v1::ERROR_REASON_OVERLOADED, "other servers are changing the instance too often"));
  }

  if (write.kind == InstanceWrite::Kind::kUpdate && !write.definition) {
    entry.resident.instance->Apply(write);
    Notify(entry.resident, &*entry.resident.instance, write.values);
  } else {
    entry.stale = true;
    if (!entry.resident.observers.empty()) Visit(write.head.name);
  }
  if (write.run) {
    for (const v1::StepResult& step : write.run->steps) metrics_.CountStep(write.head.role, step);
  }
  if (for_operation) return entry.FinishFirst(absl::OkStatus());
  const v1::Run& run = *write.run->header;
  metrics_.CountRun(run.mode(), run.result().failure(), run.result().replans());
  Log(LogLevel::kWarning, "ended an abandoned run",
      {{"run_id", write.run_id},
       {"instance", write.head.name},
       {"steps_in_doubt", std::ssize(write.run->steps)}});
}

// Keeps an entry that is no longer in use for as long as the cache has room.
void Instances::Park(Entry& entry) {
  if (!entry.resident.observers.empty()) return;
  if (!entry.resident.instance || entry.stale) {
    entries_.erase(entries_.find(entry.resident.name));
    return;
  }
  entry.parking = parked_.insert(parked_.end(), &entry);
  parked_bytes_ += entry.resident.instance->bytes;
  while (parked_bytes_ > cache_bytes_) {
    const Resident& oldest = parked_.front()->resident;
    parked_.pop_front();
    parked_bytes_ -= oldest.instance->bytes;
    entries_.erase(entries_.find(oldest.name));
  }
}

}  // namespace surefoot::server
