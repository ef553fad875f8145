#include "server/instances/mailbox.h"

#include <utility>

#include "absl/container/inlined_vector.h"
#include "planner/base/assert.h"
#include "planner/base/error.h"
#include "server/instances/instances.h"
#include "server/instances/recovery.h"

namespace surefoot::server {
namespace {

// In a row, after which an operation gives up.
constexpr int kMaxLostRaces = 200;
// After so many, the loop's other tasks get a turn. Each may take a millisecond.
constexpr int kOperationsInARow = 8;

}  // namespace

Mailbox::Mailbox(Instances& owner, std::string name, InstancePtr cached, uint64_t role_changes)
    : owner_(owner),
      view_{.name = std::move(name), .instance = std::move(cached)},
      stale_(view_.instance == nullptr),
      role_changes_(role_changes) {}

// Each stage ends by calling Resume, at once or from a later task. This loop, and not recursion,
// takes it from there.
void Mailbox::Process() {
  if (processing_) return;
  processing_ = true;
  for (int finished = 0; !waiting_ && !queue_.empty();) {
    waiting_ = true;
    if (finished == kOperationsInARow) {
      owner_.context_.loop.Post([this] { Resume(stage_, absl::Status(status_)); });
      break;
    }
    switch (stage_) {
      case Stage::kRead:
        Read();
        break;
      case Stage::kPrepare:
        Prepare();
        break;
      case Stage::kDecide:
        Decide();
        break;
      case Stage::kCommit:
        Commit();
        break;
      case Stage::kApply:
        Apply();
        break;
      case Stage::kFinish:
        Finish();
        ++finished;
        break;
    }
  }
  processing_ = false;
  if (idle() && !std::exchange(due_to_close_, true)) owner_.CloseSoon(*this);
}

void Mailbox::Resume(Stage stage, const absl::Status& status) {
  SUREFOOT_ASSERT(waiting_);
  stage_ = status.ok() ? stage : Stage::kFinish;
  status_ = status;
  waiting_ = false;
  Process();
}

void Mailbox::Read() {
  if (!MustRead()) return Resume(Stage::kPrepare);
  const uint64_t round = owner_.loader_.rounds() + 1;
  const uint64_t role_changes = owner_.context_.roles.changes();
  owner_.loader_.Load(view_.name, view_.instance, [=, this](absl::StatusOr<InstancePtr> read) {
    if (!read.ok()) return Resume(Stage::kFinish, read.status());
    read_round_ = round;
    role_changes_ = role_changes;
    TakeRead(*std::move(read));
    Resume(Stage::kPrepare);
  });
}

// One read serves all the operations that came before it: none of them could know of a later write.
bool Mailbox::MustRead() const {
  if (stale_) return true;
  if (first().tolerates_lag()) return false;
  const ServerContext& context = owner_.context_;
  if (role_changes_ != context.roles.changes()) return true;
  return context.store.shared() && queue_.front().arrival >= read_round_;
}

void Mailbox::TakeRead(InstancePtr instance) {
  stale_ = false;
  if (instance == view_.instance) return;
  if (view_.instance && (!instance || instance->head.id != view_.instance->head.id)) {
    view_.instance.reset();
    Notify();
  }
  view_.instance = std::move(instance);
  if (view_.instance) Notify();
}

void Mailbox::Prepare() {
  if (IsAbandoned(view_, owner_.context_.self)) {
    queue_.push_front({.operation = MakeRecovery(owner_.context_)});
    recovering_ = true;
  }
  Operation& operation = first();
  if (operation.unwanted()) return Resume(Stage::kFinish, absl::CancelledError());
  if (view_.instance && !view_.instance->defect.ok() && !operation.tolerates_defect()) {
    return Resume(Stage::kFinish, view_.instance->defect);
  }
  operation.Prepare(view_, [this](const absl::Status& status) { Resume(Stage::kDecide, status); });
}

void Mailbox::Decide() {
  Operation& operation = first();
  weight_ = operation.decision_weight(view_);
  owner_.context_.offload.Run(
      weight_, [this, &operation] { return operation.Decide(view_); },
      [this](absl::StatusOr<Decision>&& decision) {
        if (!decision.ok()) return Resume(Stage::kFinish, decision.status());
        decision_ = *std::move(decision);
        Resume(decision_.write ? Stage::kCommit : Stage::kApply);
      });
}

void Mailbox::Commit() {
  SUREFOOT_ASSERT(decision_.write->head->revision ==
                  (view_.instance ? view_.instance->head.revision : 0) + 1);
  owner_.CommitsFor(*decision_.write)
      .Add(*decision_.write, [this](const absl::StatusOr<bool>& applied) { OnCommitted(applied); });
}

void Mailbox::OnCommitted(const absl::StatusOr<bool>& applied) {
  if (applied.ok() && *applied) return Resume(Stage::kApply);
  stale_ = true;
  if (!applied.ok()) {
    owner_.loader_.NoteFailedCommit();
    return Resume(Stage::kFinish, applied.status());
  }
  if (++lost_races_ >= kMaxLostRaces) {
    return Resume(Stage::kFinish, Error(v1::ERROR_REASON_OVERLOADED,
                                        "other servers are changing the instance too often"));
  }
  decision_ = {};
  if (recovering_) {  // If the run is still abandoned once it has been read, there is a new one.
    queue_.pop_front();
    recovering_ = false;
  }
  Resume(Stage::kRead);
}

// The decision is durable, so from here on it may be seen.
void Mailbox::Apply() {
  const InstanceWrite* const write = decision_.write.get();
  if (decision_.ended || (write != nullptr && write->run)) {
    std::span<const v1::StepResult> steps;
    if (write != nullptr && write->run) steps = write->run->records().steps;
    owner_.context_.observer.OnActivity({.instance = view_.name,
                                         .role = view_.instance->head.role,
                                         .steps = steps,
                                         .ended = decision_.ended});
  }
  if (write != nullptr) {
    view_.instance.swap(decision_.next);  // The old one goes with the decision.
    Notify();
  }
  const bool rests =
      view_.instance && (decision_.ended || (write != nullptr && view_.run_id().empty()));
  if (rests && owner_.listener_ != nullptr) owner_.listener_->OnRest(view_.instance->head);
  Operation& operation = first();
  const auto answer = [this, &operation] {
    operation.Answer(view_);
    return absl::OkStatus();
  };
  owner_.context_.offload.Run(operation.answer_weight(), answer,
                              [this](const absl::Status&) { Resume(Stage::kFinish); });
}

void Mailbox::Finish() {
  std::unique_ptr<Operation> operation = std::move(queue_.front().operation);
  queue_.pop_front();
  lost_races_ = 0;
  const absl::Status status = status_;
  operation->Finish(*this, status);
  // To free a large request takes about as long as to read it.
  if (std::exchange(weight_, Weight::kLight) == Weight::kHeavy) {
    owner_.context_.offload.Start(
        [operation = std::move(operation), decision = std::move(decision_)] {});
  }
  decision_ = {};
  const bool recovered = std::exchange(recovering_, false);
  Resume(Stage::kRead, recovered ? status : absl::OkStatus());
}

void Mailbox::Notify() {
  // A copy, because a watcher may leave.
  const absl::InlinedVector<InstanceWatcher*, 4> watchers(watchers_.begin(), watchers_.end());
  for (InstanceWatcher* watcher : watchers) watcher->OnChange(view_.instance);
}

}  // namespace surefoot::server
