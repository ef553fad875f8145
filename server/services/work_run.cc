#include "server/services/work_run.h"

#include <utility>

#include "planner/base/error.h"
#include "server/services/backend.h"
#include "server/services/requests.h"

namespace surefoot::server {

void WorkRun::Open(v1::RunMode mode) {
  stream_->Add(number_, shared_from_this());
  live_ = stream_->backend().runs.Open(shared_from_this(), mode);
}

void WorkRun::WindDown(const absl::Status& cause) {
  if (const std::shared_ptr<LiveRun> live = live_.lock()) live->WindDown(cause);
}

void WorkRun::Take(v1::AgentFrame& frame) {
  if (closed_ || broken_) return;
  if (frame.has_leave()) {
    leave_reason_ = Clipped(frame.leave().reason(), kMaxMessageBytes);
    return Break();
  }
  const bool large = stream_->packet_is_large();
  if (receiver_ && !large) return std::exchange(receiver_, nullptr)(MessageIn(frame));
  inbox_.push_back({MessageIn(frame), large, WorkStream::ReadHold(stream_)});
  Deliver();
}

absl::StatusOr<std::unique_ptr<v1::AgentMessage>> WorkRun::MessageIn(v1::AgentFrame& frame) {
  if (!frame.has_message()) {
    return Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE,
                 "a run's channel takes only `message` and `leave`");
  }
  std::unique_ptr<v1::AgentMessage> message(frame.release_message());
  if (std::exchange(first_, false) && message->has_start()) {
    SUREFOOT_TRY(Admit(*message->mutable_start()));
    SUREFOOT_TRY(CheckNames(message->start()));
  }
  return message;
}

absl::Status WorkRun::SetInstance(const std::string& name, v1::Start& start) {
  if (start.instance().empty()) start.set_instance(name);
  if (start.instance() == name) return absl::OkStatus();
  return Error(v1::ERROR_REASON_INVALID_REQUEST,
               absl::StrCat("the assignment is for `", name, "`, but its Start names another"));
}

void WorkRun::Break() {
  broken_ = true;
  if (on_broken_) std::exchange(on_broken_, nullptr)();
}

void WorkRun::Receive(Receiver receiver) {
  if (closed_) return;
  receiver_ = std::move(receiver);
  large_message_.reset();
  Deliver();
}

void WorkRun::Deliver() {
  if (!receiver_ || inbox_.empty()) return;
  Arrival arrival = std::move(inbox_.front());
  inbox_.pop_front();
  if (arrival.large) large_message_.emplace(std::move(arrival.hold));
  std::exchange(receiver_, nullptr)(std::move(arrival.message));
}

// The frame only borrows the message: to make another, even an empty one, is not cheap.
void WorkRun::Send(v1::ServiceMessage& message) {
  OnSend(message);
  v1::ServiceFrame frame;
  frame.unsafe_arena_set_allocated_message(&message);
  stream_->Send(number_, frame);
  frame.unsafe_arena_release_message();
}

void WorkRun::Close(const absl::Status& status) {
  if (std::exchange(closed_, true)) return;
  const std::shared_ptr<WorkRun> alive = shared_from_this();
  receiver_ = nullptr;
  on_broken_ = nullptr;
  inbox_.clear();
  large_message_.reset();
  stream_->End(number_, status);
  OnClosed(status);
}

void WorkRun::OnBroken(Callback broken) {
  if (broken_) return broken();
  on_broken_ = std::move(broken);
}

void OpenOwnRun(WorkStream& stream, v1::AgentFrame& frame) {
  if (!v1::RunMode_IsValid(frame.mode())) {
    return stream.End(frame.channel(),
                      Error(v1::ERROR_REASON_INVALID_REQUEST, "`mode` must be THINK or HANDLE"));
  }
  const auto run = std::make_shared<WorkRun>(stream, frame.channel());
  run->Open(frame.mode() == v1::RUN_MODE_HANDLE ? v1::RUN_MODE_HANDLE : v1::RUN_MODE_THINK);
  run->Take(frame);
}

}  // namespace surefoot::server
