#include "server/services/work_stream.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "server/services/backend.h"
#include "server/services/subscription.h"
#include "server/services/work_run.h"

namespace surefoot::server {
namespace {

constexpr size_t kFullPacketBytes = 256 << 10;
constexpr size_t kLargeRequestBytes = 64 << 10;
constexpr int kFramesInTask = 256;
constexpr absl::Duration kLeastSilenceLimit = absl::Seconds(1);
constexpr absl::Duration kGraceWhenOld = absl::Seconds(5);

absl::Status Unexpected(absl::string_view message) {
  return Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE, message);
}

}  // namespace

WorkStream::ReadHold::ReadHold(std::shared_ptr<WorkStream> stream) : stream_(std::move(stream)) {
  ++stream_->read_holds_;
}

WorkStream::ReadHold::~ReadHold() {
  if (stream_ && --stream_->read_holds_ == 0) stream_->Read();
}

WorkStream::WorkStream(Backend& backend, RpcPtr rpc)
    : backend_(backend), loop_(backend.loop), rpc_(std::move(rpc)) {}

void WorkStream::Begin() {
  alive_ = shared_from_this();
  rpc_->OnCancel([self = shared_from_this()] {
    self->loop_.Post([self] { self->Finish(absl::CancelledError()); });
  });
  // So that new replicas get their share of the agents.
  const absl::Duration age = 1.2 * backend_.options.max_connection_age;
  if (backend_.store.shared() && age > absl::ZeroDuration()) {
    retire_timer_ = loop_.After(age, [this] {
      Retire(Error(v1::ERROR_REASON_SHUTTING_DOWN, "the stream has had its time; open another"),
             kGraceWhenOld);
    });
  }
  Beat();
  Read();
}

void WorkStream::Retire(const absl::Status& cause, absl::Duration grace) {
  if (finished_) return;
  const bool first_time = retired_.ok();
  retired_ = cause;
  loop_.Cancel(retire_timer_);
  in_grace_ = grace > absl::ZeroDuration();
  if (in_grace_) {
    retire_timer_ = loop_.After(grace, [this] {
      in_grace_ = false;
      FinishIfRetired();
    });
  }
  if (first_time) {
    {
      const std::lock_guard lock(mutex_);
      packet_.set_go_away(true);
    }
    SendPacket(/*even_if_empty=*/true);
    for (const std::shared_ptr<Channel>& channel : AllChannels()) channel->Retire(cause);
  }
  FinishIfRetired();
}

void WorkStream::Add(int64_t number, std::shared_ptr<Channel> channel) {
  channels_.emplace(number, std::move(channel));
}

void WorkStream::End(int64_t number, const absl::Status& status) {
  const std::shared_ptr<WorkStream> alive = shared_from_this();
  v1::ServiceFrame frame;
  v1::ChannelEnd& end = *frame.mutable_end();
  if (!status.ok()) {
    end.set_code(status.raw_code());
    end.set_message(Clipped(status.message(), kMaxMessageBytes));
    *end.mutable_error() = ErrorInfoOf(status);
  }
  Send(number, frame);
  Flush();
  channels_.erase(number);
  FinishIfRetired();
}

// The packet holds its frames as bytes, so that the caller keeps what the frame is made of.
void WorkStream::Send(int64_t number, v1::ServiceFrame& frame) {
  if (finished_) return;
  frame.set_channel(number);
  const std::string bytes = frame.SerializeAsString();
  const std::lock_guard lock(mutex_);
  if (packet_bytes_ > 0 && packet_bytes_ + bytes.size() > kFullPacketBytes) {
    rpc_->Send(packet_);
    packet_.Clear();
    packet_bytes_ = 0;
  }
  packet_bytes_ += bytes.size();
  v1::WorkResponse::GetReflection()->MutableUnknownFields(&packet_)->AddLengthDelimited(
      v1::WorkResponse::kFramesFieldNumber, bytes);
}

void WorkStream::Flush(Rpc::Callback taken) {
  if (finished_) return;
  if (taken) untaken_.push_back(std::move(taken));
  if (std::exchange(send_posted_, true)) return;
  loop_.Post([self = shared_from_this()] {
    self->send_posted_ = false;
    self->SendPacket(/*even_if_empty=*/false);
    self->AwaitTaken();
  });
}

void WorkStream::SendPacket(bool even_if_empty) {
  {
    const std::lock_guard lock(mutex_);
    if (packet_bytes_ == 0 && !even_if_empty) return;
    sent_since_beat_ = true;
    rpc_->Send(packet_);
    packet_.Clear();
    packet_bytes_ = 0;
  }
  rpc_->Flush(nullptr);
}

// The call has room for one such callback at a time.
void WorkStream::AwaitTaken() {
  if (untaken_.empty() || std::exchange(awaiting_taken_, true)) return;
  rpc_->Flush([self = shared_from_this(), callbacks = std::exchange(untaken_, {})]() mutable {
    self->loop_.Post([self, callbacks = std::move(callbacks)]() mutable {
      self->awaiting_taken_ = false;
      for (Rpc::Callback& taken : callbacks) taken();
      if (!self->send_posted_) self->AwaitTaken();
    });
  });
}

void WorkStream::Read() {
  if (finished_) return;
  last_heard_ = backend_.runtime.Uptime();
  Receive<v1::WorkRequest>(
      *rpc_, [self = shared_from_this()](absl::StatusOr<std::unique_ptr<v1::WorkRequest>> packet) {
        const bool large = packet.ok() && (*packet)->ByteSizeLong() > kLargeRequestBytes;
        self->loop_.Post([self, large, packet = std::move(packet)]() mutable {
          self->OnPacket(std::move(packet), large);
        });
      });
}

void WorkStream::OnPacket(absl::StatusOr<std::unique_ptr<v1::WorkRequest>> packet, bool large) {
  if (finished_) return;
  if (absl::IsOutOfRange(packet.status())) {
    return Finish(channels_.empty() ? absl::OkStatus()
                                    : Error(v1::ERROR_REASON_RUN_INTERRUPTED,
                                            "the agent closed its side with channels open"));
  }
  if (!packet.ok()) return Finish(packet.status());
  ReadHold hold(shared_from_this());
  if ((*packet)->has_silence_limit()) {
    silence_limit_ = std::min(ReadDuration((*packet)->silence_limit()), absl::Hours(24));
    if (*silence_limit_ < kLeastSilenceLimit) {
      return Finish(
          Error(v1::ERROR_REASON_INVALID_REQUEST, "`silence_limit` must be a second or more"));
    }
    loop_.Cancel(silence_timer_);
    CheckSilence();
  }
  packet_is_large_ = large;
  Sort(*std::move(packet), 0, std::move(hold));
}

void WorkStream::Sort(std::unique_ptr<v1::WorkRequest> packet, int first, ReadHold hold) {
  const int end = std::min(first + kFramesInTask, packet->frames_size());
  for (int i = first; i < end && !finished_; ++i) {
    v1::AgentFrame& frame = *packet->mutable_frames(i);
    if (const auto found = channels_.find(frame.channel()); found != channels_.end()) {
      const std::shared_ptr<Channel> channel = found->second;  // It may end.
      channel->Take(frame);
    } else {
      Open(frame);
    }
  }
  if (end == packet->frames_size() || finished_) {
    if (packet_is_large_) backend_.offload.Start([freed_there = std::move(packet)] {});
    return;
  }
  loop_.Post([this, packet = std::move(packet), end, hold = std::move(hold)]() mutable {
    Sort(std::move(packet), end, std::move(hold));
  });
}

// For a frame whose channel is not open.
void WorkStream::Open(v1::AgentFrame& frame) {
  const int64_t number = frame.channel();
  const bool opens = frame.message().has_start() || frame.has_serve() || frame.has_maintain();
  if (number == 0 || number < last_own_number_) {
    return Finish(Unexpected(absl::StrCat("there has never been a channel ", number)));
  }
  if (number < 0 || (number <= last_agents_number_ && !opens)) return;  // It has ended.
  // Such a Serve may have been meant for the channel before it ended.
  if (number <= last_agents_number_ && frame.has_serve()) return;
  if (number <= last_agents_number_) {
    return Finish(Unexpected(absl::StrCat("channel ", number, " was opened after channel ",
                                          last_agents_number_, "; their numbers must rise")));
  }
  last_agents_number_ = number;
  if (!opens) return End(number, Unexpected("a channel opens with Start, Serve or Maintain"));
  if (!retired_.ok() && !(in_grace_ && frame.has_message())) return End(number, retired_);
  if (frame.has_message()) return OpenOwnRun(*this, frame);
  if (backend_.work.subscriptions >= backend_.options.max_runs) {
    return End(number,
               Error(v1::ERROR_REASON_OVERLOADED,
                     absl::StrCat("this server has its limit of ", backend_.options.max_runs,
                                  " workers and maintained instances; retry later")));
  }
  if (frame.has_serve()) return OpenServe(*this, number, std::move(*frame.mutable_serve()));
  OpenMaintain(*this, number, frame.maintain());
}

void WorkStream::Beat() {
  if (!sent_since_beat_) SendPacket(/*even_if_empty=*/true);
  sent_since_beat_ = false;
  beat_timer_ = loop_.After(backend_.options.keepalive / 2, [this] { Beat(); });
}

void WorkStream::CheckSilence() {
  const absl::Duration limit = silence_limit_.value_or(absl::InfiniteDuration());
  const absl::Duration silence =
      read_holds_ > 0 ? absl::ZeroDuration() : backend_.runtime.Uptime() - last_heard_;
  if (silence >= limit) {
    return Finish(Error(v1::ERROR_REASON_RUN_INTERRUPTED,
                        absl::StrCat("the agent has sent nothing for ", absl::FormatDuration(limit),
                                     ": it is frozen, cut off, or blocked by a body")));
  }
  silence_timer_ = loop_.After(limit - silence, [this] { CheckSilence(); });
}

void WorkStream::FinishIfRetired() {
  if (!retired_.ok() && !in_grace_ && channels_.empty()) Finish(retired_);
}

void WorkStream::Finish(const absl::Status& status) {
  if (finished_.exchange(true)) return;
  const std::shared_ptr<WorkStream> last = std::move(alive_);
  SendPacket(/*even_if_empty=*/false);
  rpc_->Finish(status);
  for (const EventLoop::Timer& timer : {beat_timer_, silence_timer_, retire_timer_}) {
    loop_.Cancel(timer);
  }
  untaken_.clear();
  for (const std::shared_ptr<Channel>& channel : AllChannels()) channel->Break();
}

// A copy, because a channel that ends removes itself.
std::vector<std::shared_ptr<WorkStream::Channel>> WorkStream::AllChannels() const {
  std::vector<std::shared_ptr<Channel>> all;
  all.reserve(channels_.size());
  for (const auto& [number, channel] : channels_) all.push_back(channel);
  return all;
}

void WorkStreams::Open(RpcPtr rpc) {
  if (!refusal_.ok()) return rpc->Finish(refusal_);
  // Only when it would have to grow, so that each stream pays for one look.
  if (streams_.size() == streams_.capacity()) {
    std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
    streams_.reserve(2 * streams_.size());
  }
  const auto stream = std::make_shared<WorkStream>(backend_, std::move(rpc));
  streams_.push_back(stream);
  stream->Begin();
}

void WorkStreams::Retire(const absl::Status& cause) {
  refusal_ = cause;
  for (const std::weak_ptr<WorkStream>& weak : std::exchange(streams_, {})) {
    if (const std::shared_ptr<WorkStream> stream = weak.lock()) stream->Retire(cause);
  }
}

}  // namespace surefoot::server
