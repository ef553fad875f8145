#include "client/cpp/src/work.h"

#include <utility>

#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/stream.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"

namespace surefoot::client {

void Channel::Send(v1::AgentFrame frame) {
  // In a packet of its own, this is the service's limit. More would end every channel.
  constexpr size_t kMostFrameBytes = (8 << 20) - 32;
  frame.set_channel(id_);
  const size_t bytes = frame.ByteSizeLong();
  if (bytes > kMostFrameBytes) {
    v1::ErrorInfo info;
    info.set_reason("LIMIT_EXCEEDED");
    return Abort(
        ServiceError(absl::StatusCode::kResourceExhausted, "a report is over 8 MiB", info));
  }
  {
    const std::lock_guard lock(mutex_);
    if (ending_) return;
    serves_ |= frame.has_serve();
  }
  stream_->Send(std::move(frame), bytes);
}

std::optional<Channel::Received> Channel::Receive() {
  if (!ready()) stream_->Await(*this);
  const std::lock_guard lock(mutex_);
  if (inbox_.empty()) return std::nullopt;
  Received received = std::move(inbox_.front());
  inbox_.pop_front();
  return received;
}

void Channel::Leave(const std::string& reason) {
  if (const std::lock_guard lock(mutex_); std::exchange(left_, true) || ending_) return;
  constexpr size_t kMostReasonBytes = 4096;
  v1::AgentFrame frame;
  frame.mutable_leave()->set_reason(ValidPrefix(reason, kMostReasonBytes));
  Send(std::move(frame));
}

void Channel::Abort(absl::Status status) {
  Leave();
  End(std::move(status), /*cut=*/false);
  std::vector<std::shared_ptr<Channel>> unread;
  {
    const std::lock_guard lock(mutex_);
    for (const Received& received : inbox_) {
      if (received.assigned) unread.push_back(received.assigned);
    }
  }
  for (const auto& assigned : unread) assigned->Abort();
}

void Channel::OnEnd(std::function<void(bool cut)> listener) {
  const std::lock_guard lock(mutex_);
  on_end_ = std::move(listener);
  if (ending_ && on_end_) on_end_(cut_);
}

void Channel::OnStopAction(int step, std::function<void()> listener) {
  listener ? stream_->BeginListening() : stream_->EndListening();
  const std::lock_guard lock(mutex_);
  heeding_step_ = step;
  on_stop_action_ = std::move(listener);
  if (on_stop_action_ && stopped_step_ == step) on_stop_action_();
}

bool Channel::ended() const {
  const std::lock_guard lock(mutex_);
  return ending_.has_value();
}

absl::Status Channel::status() const {
  const std::lock_guard lock(mutex_);
  return ending_.value_or(absl::OkStatus());
}

bool Channel::lasted() const {
  const std::lock_guard lock(mutex_);
  return answered_ && Uptime() - opened_ > absl::Seconds(1);
}

bool Channel::ready() const {
  const std::lock_guard lock(mutex_);
  return !inbox_.empty() || ending_;
}

void Channel::WaitUntilReadyOrNudged() {
  std::unique_lock lock(mutex_);
  filled_.wait(lock, [this] { return !inbox_.empty() || ending_ || nudged_; });
  nudged_ = false;
}

void Channel::Nudge() {
  const std::lock_guard lock(mutex_);
  nudged_ = true;
  filled_.notify_one();
}

void Channel::Deliver(Received received) {
  std::unique_lock lock(mutex_);
  if (ending_) {
    lock.unlock();
    if (received.assigned) received.assigned->Abort();
    return;
  }
  if (const v1::ServiceMessage& message = received.frame.message(); message.has_stop_action()) {
    stopped_step_ = message.stop_action().step();
    if (on_stop_action_ && stopped_step_ == heeding_step_) on_stop_action_();
    return;
  }
  answered_ = true;
  inbox_.push_back(std::move(received));
  lock.unlock();
  filled_.notify_one();
}

void Channel::GoAway() {
  const std::lock_guard lock(mutex_);
  if (!serves_ || ending_) return;
  inbox_.push_back({.go_away = true});
  filled_.notify_one();
}

void Channel::End(absl::Status status, bool cut) {
  {
    const std::lock_guard lock(mutex_);
    if (ending_) return;
    ending_ = std::move(status);
    cut_ = cut;
    if (on_end_) on_end_(cut);
  }
  filled_.notify_one();
  stream_->Forget(id_);
}

Work::~Work() {
  for (const Running& running : streams_) running.stream->Cancel();
}

std::shared_ptr<Channel> Work::Open(v1::AgentFrame frame) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Channel> channel =
      streams_.empty() ? nullptr : streams_.back().stream->NewChannel();
  if (!channel) {
    streams_.remove_if([](const Running& running) { return running.stream->finished(); });
    auto stream = std::make_shared<Stream>(transport_);
    channel = stream->NewChannel();
    streams_.push_back({stream, std::jthread(std::bind_front(&Stream::Tend, stream.get()))});
  }
  channel->Send(std::move(frame));
  return channel;
}

}  // namespace surefoot::client
