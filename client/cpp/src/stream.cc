#include "client/cpp/src/stream.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/timing.h"

namespace surefoot::client {
namespace {

constexpr size_t kFullPacketBytes = 1'000'000;
constexpr size_t kFramingBytes = 16;
// The longest that a stop, or a message while every reader is in a body, may go unnoticed.
constexpr absl::Duration kPollPeriod = absl::Milliseconds(50);
constexpr absl::Duration kTick = absl::Seconds(1);
constexpr int kTicksPerHeartbeat = 5;
constexpr int kSilenceSeconds = 25;
// Proxies cut a stream at a minute or a MiB. Past half of that, new channels get a new stream.
constexpr absl::Duration kFreshTime = absl::Seconds(30);
constexpr size_t kFreshBytes = 512 << 10;

absl::Status StatusOfEnd(const v1::ChannelEnd& end) {
  if (end.code() == 0) return absl::OkStatus();
  return ServiceError(static_cast<absl::StatusCode>(end.code()), end.message(), end.error());
}

}  // namespace

Stream::Stream(std::shared_ptr<Transport> transport)
    : transport_(std::move(transport)), connection_(transport_->Connection()) {
  transport_->Authorize(context_);
  outbox_.emplace_back().mutable_silence_limit()->set_seconds(kSilenceSeconds);
  call_ = grpc::TemplatedGenericStub<v1::WorkRequest, v1::WorkResponse>(connection_)
              .PrepareCall(&context_, "/surefoot.v1.PlannerService/Work", &queue_);
  call_->StartCall(&writing_);
  call_->Read(&incoming_, &incoming_);
}

std::shared_ptr<Channel> Stream::NewChannel() {
  const std::lock_guard lock(mutex_);
  const bool worn = bytes_sent_ >= kFreshBytes || Uptime() - opened_ >= kFreshTime;
  if (!fresh_ || worn) return nullptr;
  ++last_id_;
  return channels_[last_id_] = std::make_shared<Channel>(shared_from_this(), last_id_);
}

void Stream::Forget(int64_t id) {
  const std::lock_guard lock(mutex_);
  channels_.erase(id);
}

void Stream::Send(v1::AgentFrame frame, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!writable_) return;
  if (outbox_.empty() || last_packet_bytes_ + bytes > kFullPacketBytes) {
    outbox_.emplace_back();
    last_packet_bytes_ = 0;
  }
  *outbox_.back().add_frames() = std::move(frame);
  last_packet_bytes_ += bytes + kFramingBytes;
  bytes_sent_ += bytes + kFramingBytes;
  WriteNext();
}

void Stream::WriteNext() {
  if (writing_ || !writable_ || outbox_.empty()) return;
  writing_ = true;
  call_->Write(outbox_.front(), &writing_);
  outbox_.pop_front();
}

void Stream::Await(Channel& channel) {
  std::unique_lock lock(mutex_);
  while (!channel.ready()) {
    if (!polling_) {
      Poll(lock, kPollPeriod);
      continue;
    }
    const auto place = waiting_.insert(waiting_.end(), &channel);
    lock.unlock();
    channel.WaitUntilReadyOrNudged();
    lock.lock();
    waiting_.erase(place);
  }
  PassOnPolling();
}

void Stream::Tend(const std::stop_token& stop) {
  while (!finished_) {
    unattended_.Take(kPollPeriod, stop);
    std::unique_lock lock(mutex_);
    for (bool busy = true; busy && !polling_ && !finished_ && waiting_.empty();) {
      busy = Poll(lock, listeners_ > 0 ? kPollPeriod : absl::Milliseconds(1)) || listeners_ > 0;
    }
    PassOnPolling();
  }
}

void Stream::BeginListening() {
  ++listeners_;
  unattended_.Raise();
}

bool Stream::Poll(std::unique_lock<std::mutex>& lock, absl::Duration timeout) {
  polling_ = true;
  lock.unlock();
  void* tag = nullptr;
  bool ok = false;
  const bool happened = queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(absl::Now() + timeout)) ==
                        grpc::CompletionQueue::GOT_EVENT;
  if (happened && tag == &writing_) {
    OnWritten(ok);
  } else if (happened) {
    ok ? OnPacket() : Finish();
  }
  if (!finished_ && Uptime() >= ticked_ + kTick) Tick();
  lock.lock();
  polling_ = false;
  return happened;
}

void Stream::PassOnPolling() {
  if (polling_) return;
  if (!waiting_.empty()) return waiting_.front()->Nudge();
  if (listeners_ > 0) unattended_.Raise();
}

void Stream::OnWritten(bool ok) {
  const std::lock_guard lock(mutex_);
  writing_ = false;
  writable_ &= ok;
  WriteNext();
}

void Stream::OnPacket() {
  heard_ = Uptime();
  std::map<int64_t, std::shared_ptr<Channel>> sent_away;
  if (incoming_.go_away()) {
    transport_->Retire(connection_);
    const std::lock_guard lock(mutex_);
    fresh_ = false;
    sent_away = channels_;
  }
  for (v1::ServiceFrame& frame : *incoming_.mutable_frames()) Deliver(frame);
  for (const auto& [id, channel] : sent_away) channel->GoAway();
  call_->Read(&incoming_, &incoming_);
}

void Stream::Deliver(v1::ServiceFrame& frame) {
  const int64_t id = frame.channel();
  std::shared_ptr<Channel> receiver;
  std::shared_ptr<Channel> assigned;
  {
    const std::lock_guard lock(mutex_);
    was_idle_ = false;
    const auto found =
        channels_.find(frame.has_assignment() ? frame.assignment().subscription() : id);
    if (found != channels_.end()) receiver = found->second;
    if (frame.has_assignment()) {
      channels_[id] = assigned = std::make_shared<Channel>(shared_from_this(), id);
    }
  }
  if (!receiver) {
    if (assigned) assigned->Abort();
  } else if (frame.has_end()) {
    receiver->End(StatusOfEnd(frame.end()), /*cut=*/false);
  } else {
    receiver->Deliver({std::move(frame), std::move(assigned)});
  }
}

void Stream::Tick() {
  const absl::Duration now = Uptime();
  // If this process was suspended, the silence was ours.
  if (now - std::exchange(ticked_, now) > kTicksPerHeartbeat * kTick) heard_ = now;
  if (now - heard_ > absl::Seconds(kSilenceSeconds)) {
    trouble_ = absl::StrCat("it was silent for ", kSilenceSeconds, " s");
    return Cancel();
  }
  const std::lock_guard lock(mutex_);
  const bool idle = channels_.empty() && !writing_ && writable_;
  if (std::exchange(was_idle_, idle) && idle) {
    fresh_ = writable_ = false;
    writing_ = true;
    call_->WritesDone(&writing_);
  } else if (++ticks_ % kTicksPerHeartbeat == 0 && outbox_.empty()) {
    outbox_.emplace_back();
    WriteNext();
  }
}

void Stream::Finish() {
  std::unique_lock lock(mutex_);
  fresh_ = writable_ = false;
  const int pending = writing_ ? 2 : 1;
  const auto channels = std::exchange(channels_, {});
  lock.unlock();
  if (!channels.empty()) transport_->Retire(connection_);

  grpc::Status ending;
  call_->Finish(&ending, &ending);
  for (int i = 0; i < pending; ++i) {
    void* tag = nullptr;
    bool ok = false;
    queue_.Next(&tag, &ok);
  }
  absl::Status status = transport_->StatusOf(ending);
  if (ReasonOf(status) == v1::ERROR_REASON_RUN_INTERRUPTED) {
    status =
        absl::UnavailableError(status.message());  // The service cut it, as a proxy might have.
  } else if (status.ok() || (absl::IsCancelled(status) && !ErrorInfoOf(status))) {
    status = absl::UnavailableError(absl::StrCat("no answer from ", transport_->address(), ": ",
                                                 trouble_.empty() ? "the stream ended" : trouble_));
  }
  for (const auto& [id, channel] : channels) channel->End(status, /*cut=*/true);
  finished_ = true;
}

}  // namespace surefoot::client
