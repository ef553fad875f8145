#include "server/transport/grpc_call.h"

#include <utility>

#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "planner/runs/history.h"
#include "server/transport/wire.h"

namespace surefoot::server {
namespace {

// Clients drop trailers past 8 KB, and the real status with them. A message travels twice: with
// each byte escaped to as many as three, and in the details in base 64.
constexpr size_t kMaxStatusBytes = 1200;

// Past the budget, only small messages are taken, and peers that do not read lose their calls.
constexpr size_t kUnsentBudget = 128 << 20;
constexpr size_t kAlwaysRoom = 16 << 10;  // For each call.
constexpr size_t kBytesPerMessage = 384;  // Its buffer, and its place in the outbox.
constexpr int kSecondsToReadWhenShort = 5;
constexpr int kSecondsToReadTheEnd = 60;
constexpr int kSecondsForFirstRequest = 60;

grpc::Status ToGrpc(const absl::Status& status, grpc::ServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  const v1::ErrorInfo info = ErrorInfoOf(status);
  context.AddTrailingMetadata("surefoot-reason", info.reason());
  v1::ErrorDetails details;
  details.set_code(status.raw_code());
  details.set_message(Clipped(status.message(), kMaxStatusBytes));
  google::protobuf::Any& any = *details.add_details();
  any.set_type_url("type.googleapis.com/google.rpc.ErrorInfo");
  any.set_value(info.SerializeAsString());
  return {static_cast<grpc::StatusCode>(status.code()), details.message(),
          details.SerializeAsString()};
}

// A client cancels its call at its deadline. That is a little before the deadline here, which was
// rounded up and counts from the call's arrival.
absl::StatusCode WhyUnanswered(const grpc::ServerContext& context, absl::Time start,
                               absl::Time now) {
  const absl::Duration slack = absl::Milliseconds(20) + (now - start) / 50;
  const bool late = context.deadline() <= absl::ToChronoTime(now + slack);
  return late ? absl::StatusCode::kDeadlineExceeded : absl::StatusCode::kCancelled;
}

}  // namespace

GrpcCall::GrpcCall(CallKind& kind, CallQueue& queue, UnsentBytes& all_unsent, RequestReader& reader)
    : kind_(kind), queue_(queue), all_unsent_(all_unsent), reader_(reader) {
  context_.AsyncNotifyWhenDone(static_cast<Completion*>(&done_tag_));
}

void GrpcCall::Begin(std::shared_ptr<GrpcCall> self, Caller caller) {
  const std::lock_guard lock(mutex_);
  ++kind_.open;
  self_ = std::move(self);
  caller_ = std::move(caller);
  start_ = absl::Now();
  kind_.metrics.CountStart();
}

void GrpcCall::PassASecond() {
  {
    const std::lock_guard lock(mutex_);
    const bool waiting = writing_ || (reading_ && !heard_);
    if (done_ || !waiting) return;
    ++idle_seconds_;
    const bool hoards = all_unsent_ > kUnsentBudget / 2 && unsent_ > kAlwaysRoom;
    const bool too_long = writing_ ? (hoards && idle_seconds_ > kSecondsToReadWhenShort) ||
                                         (status_ && idle_seconds_ > kSecondsToReadTheEnd)
                                   : idle_seconds_ > kSecondsForFirstRequest;
    if (!too_long) return;
  }
  context_.TryCancel();
}

void GrpcCall::Read(google::protobuf::MessageLite& into, ReadCallback done) {
  Aftermath after;
  const std::lock_guard lock(mutex_);
  if (done_ || status_) return;
  ReleaseRequest();
  read_into_ = &into;
  on_read_ = std::move(done);
  Proceed(after);
}

void GrpcCall::Send(const google::protobuf::MessageLite& message) {
  const size_t size = message.ByteSizeLong();
  std::unique_lock lock(mutex_);
  if (done_ || status_) return;
  if (all_unsent_ > kUnsentBudget && unsent_ + size > kAlwaysRoom) {
    lock.unlock();
    return Refuse(Error(v1::ERROR_REASON_OVERLOADED,
                        "too much is waiting for clients to read it; retry later"));
  }
  lock.unlock();
  grpc::ByteBuffer bytes = Encode(message, size);
  lock.lock();
  if (done_ || status_) return;
  unsent_ += size + kBytesPerMessage;
  all_unsent_ += size + kBytesPerMessage;
  outbox_.emplace_back().Swap(&bytes);
  kind_.metrics.CountSent();
}

void GrpcCall::Flush(Callback written) {
  Aftermath after;
  const std::lock_guard lock(mutex_);
  if (done_ || status_) return;
  flushed_ = outbox_.size();
  if (written) on_written_ = std::move(written);
  Proceed(after);
}

void GrpcCall::Finish(const absl::Status& status) {
  Aftermath after;
  const std::lock_guard lock(mutex_);
  if (done_ || status_) return;
  flushed_ = outbox_.size();
  status_ = status;
  ReleaseRequest();
  Proceed(after);
}

// Ends the call for want of room, which to its service is a cancellation.
void GrpcCall::Refuse(const absl::Status& status) {
  refused_ = true;
  Finish(status);
}

void GrpcCall::OnCancel(Callback cancelled) {
  {
    const std::lock_guard lock(mutex_);
    if (!done_) {
      on_cancel_ = std::move(cancelled);
      return;
    }
    if (!cancelled_) return;
  }
  cancelled();
}

// Starts whatever can start. Requires the lock.
void GrpcCall::Proceed(Aftermath& after) {
  if (done_) {
    if (!reading_ && !writing_ && !posted_) after.self = std::move(self_);
    return;
  }
  if (writing_ || finished_ || posted_) return;
  if (!queue_.IsOwnThread()) {
    posted_ = true;
    return queue_.Post(posted_tag_);
  }
  if (flushed_ > 0 || status_) return Write();
  after.written = std::exchange(on_written_, nullptr);
  if (on_read_ && !reading_) {
    reading_ = true;
    stream_.Read(&inbox_, static_cast<Completion*>(&read_tag_));
  }
}

// gRPC allows one write at a time, and takes its own reference to the bytes.
void GrpcCall::Write() {
  writing_ = true;
  idle_seconds_ = 0;
  Completion* const tag = &write_tag_;
  if (flushed_ == 0) {
    finished_ = true;
    return stream_.Finish(ToGrpc(*status_, context_), tag);
  }
  --flushed_;
  in_write_ = outbox_.front().Length() + kBytesPerMessage;
  if (flushed_ == 0 && status_ && status_->ok()) {
    finished_ = true;
    stream_.WriteAndFinish(outbox_.front(), {}, grpc::Status::OK, tag);
  } else {
    grpc::WriteOptions options;
    // The first write carries the headers, and with the hint gRPC would never send those.
    if (std::exchange(headers_sent_, true) && flushed_ > 0) options.set_buffer_hint();
    stream_.Write(outbox_.front(), options, tag);
  }
  outbox_.pop_front();
}

void GrpcCall::ReleaseRequest() { reader_.Release(charges_); }

void GrpcCall::Release(size_t bytes) {
  unsent_ -= bytes;
  all_unsent_ -= bytes;
}

// The read counts as under way until it is delivered, and so keeps the call alive.
void GrpcCall::OnRead(bool ok) {
  if (!ok) return Deliver(absl::OutOfRangeError("the call ended without its request"));
  if (RequestReader::IsSmall(inbox_)) return ParseRequest();
  absl::Status deferred = reader_.Defer(inbox_.Length(), /*may_refuse=*/!heard_, [this] {
    if (cancelled_) return Deliver(absl::CancelledError());
    ParseRequest();
  });
  if (deferred.ok()) return;
  inbox_.Clear();
  Deliver(std::move(deferred));
}

void GrpcCall::ParseRequest() {
  absl::Status status = reader_.Read({.bytes = inbox_,
                                      .into = *read_into_,
                                      .type = kind_.request_type,
                                      .most_bytes = kind_.most_request_bytes,
                                      .may_refuse = !heard_,
                                      .charges = charges_});
  if (status.ok()) kind_.metrics.CountReceived();
  Deliver(std::move(status));
}

void GrpcCall::Deliver(absl::Status status) {
  if (IsTransient(status)) Refuse(status);
  Aftermath after;
  ReadCallback done;
  {
    const std::lock_guard lock(mutex_);
    reading_ = false;
    heard_ = true;
    done = std::exchange(on_read_, nullptr);
    Proceed(after);
    if (done_ || status_) return;
  }
  done(std::move(status));
}

void GrpcCall::OnPosted(bool /*ok*/) {
  Aftermath after;
  const std::lock_guard lock(mutex_);
  posted_ = false;
  Proceed(after);
}

void GrpcCall::OnWritten(bool ok) {
  Aftermath after;
  const std::lock_guard lock(mutex_);
  writing_ = false;
  Release(std::exchange(in_write_, 0));
  finished_ |= !ok;
  Proceed(after);
}

void GrpcCall::OnDone(bool /*ok*/) {
  Aftermath after;
  Callback on_cancel;
  Callback unused_on_written;
  ReadCallback unused_on_read;
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
    --kind_.open;
    const bool answered = status_ && !context_.IsCancelled();
    cancelled_ = !answered || refused_;
    const absl::Time now = absl::Now();
    kind_.metrics.CountEnd(answered ? status_->code() : WhyUnanswered(context_, start_, now),
                           now - start_);
    on_cancel = std::exchange(on_cancel_, nullptr);
    unused_on_written = std::exchange(on_written_, nullptr);
    if (!reading_) unused_on_read = std::exchange(on_read_, nullptr);
    outbox_.clear();
    Release(unsent_ - in_write_);
    Proceed(after);
  }
  if (on_cancel && cancelled_) on_cancel();
}

}  // namespace surefoot::server
