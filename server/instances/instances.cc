#include "server/instances/instances.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "planner/base/error.h"

namespace surefoot::server {
namespace {

// What the cache holds of an idle instance.
struct IdleInstance {
  InstancePtr instance;
  uint64_t role_changes = 0;
};

class Getting final : public Operation {
 public:
  using Found = absl::AnyInvocable<void(absl::StatusOr<InstancePtr>)>;

  Getting(Found done, InstanceWatcher* watcher) : done_(std::move(done)), watcher_(watcher) {}

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance) return InstanceNotFound(view.name);
    return Decision();
  }

  void Finish(Mailbox& mailbox, const absl::Status& status) override {
    if (!status.ok()) return done_(status);
    if (watcher_ != nullptr) mailbox.AddWatcher(*watcher_);
    done_(mailbox.view().instance);
  }

 private:
  Found done_;
  InstanceWatcher* watcher_;
};

}  // namespace

class Instances::Refreshing final : public Operation {
 public:
  explicit Refreshing(Instances& instances) : instances_(instances) {}

  absl::StatusOr<Decision> Decide(const InstanceView& /*view*/) override { return Decision(); }

  void Finish(Mailbox& mailbox, const absl::Status& status) override {
    if (IsTransient(status)) instances_.failed_refreshes_.insert(mailbox.view().name);
  }

 private:
  Instances& instances_;
};

void Instances::Submit(const std::string& name, std::unique_ptr<Operation> operation) {
  std::unique_ptr<Mailbox>& place = mailboxes_[name];
  if (!place) {
    IdleInstance idle;
    if (const auto cached = context_.catalog.cache().Take(Cache::Kind::kInstance, name)) {
      idle = *std::static_pointer_cast<IdleInstance>(cached);
    }
    place = std::make_unique<Mailbox>(*this, name, std::move(idle.instance), idle.role_changes);
  }
  Mailbox& mailbox = *place;
  mailbox.queue_.push_back({std::move(operation), loader_.rounds()});
  mailbox.Process();
}

void Instances::Get(const std::string& name,
                    absl::AnyInvocable<void(absl::StatusOr<InstancePtr>)> done,
                    InstanceWatcher* watcher) {
  Submit(name, std::make_unique<Getting>(std::move(done), watcher));
}

void Instances::RemoveWatcher(const std::string& name, InstanceWatcher& watcher) {
  const auto found = mailboxes_.find(name);
  if (found == mailboxes_.end()) return;
  Mailbox& mailbox = *found->second;
  if (std::erase(mailbox.watchers_, &watcher) > 0) mailbox.Process();
}

size_t Instances::CountWatchers(const std::string& name) const {
  const auto found = mailboxes_.find(name);
  return found == mailboxes_.end() ? 0 : found->second->watchers_.size();
}

void Instances::Refresh(const std::string& name) {
  Submit(name, std::make_unique<Refreshing>(*this));
}

void Instances::RetryRefreshes() {
  for (const std::string& name : std::exchange(failed_refreshes_, {})) Refresh(name);
}

void Instances::OnNotices(const Notices& notices) {
  if (listener_ != nullptr) listener_->OnNotices(notices);
  std::vector<std::string> names = notices.instances;
  if (notices.everything || !notices.roles.empty()) {
    for (const auto& [name, mailbox] : mailboxes_) {
      // A run keeps its version of a role, so only other watchers care about a new one.
      const InstanceView& view = mailbox->view();
      const size_t runs = view.local_run.empty() ? 0 : 1;
      const bool watches_role = mailbox->watchers_.size() > runs && view.instance &&
                                std::ranges::count(notices.roles, view.instance->head.role) > 0;
      if (notices.everything || watches_role) names.push_back(name);
    }
    std::ranges::sort(names);  // A hash table's order is not the same in every execution.
  }
  for (const std::string& name : names) {
    const auto found = mailboxes_.find(name);
    if (found != mailboxes_.end() && !found->second->watchers_.empty()) Refresh(name);
  }
}

void Instances::RetireWatchers(const absl::Status& cause) {
  std::vector<InstanceWatcher*> all;
  for (const auto& [name, mailbox] : mailboxes_) {
    all.insert(all.end(), mailbox->watchers_.begin(), mailbox->watchers_.end());
  }
  for (InstanceWatcher* watcher : all) watcher->OnRetired(cause);
}

std::optional<std::string> Instances::FindRunning(const std::string& role) const {
  for (const auto& [name, mailbox] : mailboxes_) {
    const InstanceView& view = mailbox->view();
    if (!view.local_run.empty() && view.instance && view.instance->head.role == role) return name;
  }
  return std::nullopt;
}

bool Instances::TakeCommitFailure() {
  const bool large_one_failed = large_commits_.TakeFailure();
  return commits_.TakeFailure() || large_one_failed;
}

GroupCommit& Instances::CommitsFor(const InstanceWrite& write) {
  constexpr size_t kLargeCost = 512;  // Some ten milliseconds of PostgreSQL's.
  return context_.store.shared() && write.Cost() > kLargeCost ? large_commits_ : commits_;
}

// Not at once, so that a burst of calls takes the instance out of the cache only once.
void Instances::CloseSoon(Mailbox& mailbox) {
  due_to_close_.push_back(&mailbox);
  if (due_to_close_.size() > 1) return;
  context_.loop.Post([this] {
    for (Mailbox* due : due_to_close_) {
      due->due_to_close_ = false;
      if (due->idle()) Close(*due);
    }
    due_to_close_.clear();
  });
}

void Instances::Close(Mailbox& mailbox) {
  const InstanceView& view = mailbox.view();
  if (view.instance && !mailbox.stale_) {
    const Instance& instance = *view.instance;
    context_.catalog.cache().Keep(
        Cache::Kind::kInstance, view.name,
        std::make_shared<IdleInstance>(IdleInstance{view.instance, mailbox.role_changes_}),
        {.bytes = instance.bytes(),
         .role = SharedPart(*instance.role),
         .world = SharedPart(instance.world())});
  }
  mailboxes_.erase(mailboxes_.find(view.name));
}

}  // namespace surefoot::server
