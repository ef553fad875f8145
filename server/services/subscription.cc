#include "server/services/subscription.h"

#include <utility>

#include "planner/base/error.h"
#include "server/services/backend.h"

namespace surefoot::server {

Subscription::Subscription(WorkStream& stream, int64_t number)
    : stream_(stream.shared_from_this()), backend_(stream.backend()), number_(number) {
  ++backend_.work.subscriptions;
}

void Subscription::Take(v1::AgentFrame& frame) {
  if (!frame.has_leave()) {
    if (stopped() || OnFrame(frame)) return;
    return Stop(
        Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE, "a subscription's channel takes no such frame"));
  }
  Stop(absl::OkStatus());
  const absl::Status cause = Error(v1::ERROR_REASON_SHUTTING_DOWN, "the agent is stopping");
  for (const auto& [number, weak] : std::map(assignments_)) {
    if (const std::shared_ptr<WorkRun> run = weak.lock()) run->WindDown(cause);
  }
}

void Subscription::OpenAssignment(int64_t number, v1::Assignment assignment,
                                  const std::shared_ptr<WorkRun>& run) {
  assignments_[number] = run;
  assignment.set_subscription(number_);
  v1::ServiceFrame frame;
  *frame.mutable_assignment() = std::move(assignment);
  stream_->Send(number, frame);
  stream_->Flush();
  if (run) run->Open(v1::RUN_MODE_THINK);
}

void Subscription::OnAssignmentEnded(int64_t number) {
  assignments_.erase(number);
  EndIfDone();
}

void Subscription::Stop(const absl::Status& status) {
  if (stopped()) return;
  ending_ = status;
  OnStop();
  EndIfDone();
}

void Subscription::EndIfDone() {
  if (!ending_ || !assignments_.empty() || std::exchange(ended_, true)) return;
  --backend_.work.subscriptions;
  stream_->End(number_, *ending_);
}

}  // namespace surefoot::server
