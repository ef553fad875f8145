#include "client/cpp/src/run_stream.h"

namespace surefoot::client {

RunStream::RunStream(const Client& client, v1::RunMode mode, const std::stop_token& stop)
    : client_(client) {
  client.Authorize(context_);
  context_.set_initial_metadata_corked(true);  // The headers travel with Start.
  const char* path = mode == v1::RUN_MODE_HANDLE ? "/surefoot.v1.PlannerService/ExecuteViaHandle"
                                                 : "/surefoot.v1.PlannerService/Think";
  call_ = grpc::TemplatedGenericStub<v1::ThinkRequest, v1::ThinkResponse>(client.channel())
              .PrepareCall(&context_, path, &queue_);
  call_->StartCall(nullptr);
  if (stop.stop_possible()) on_stop_.emplace(stop, [this] { context_.TryCancel(); });
}

RunStream::~RunStream() {
  if (finished_) return;
  context_.TryCancel();
  Finish().IgnoreError();
}

void RunStream::Send(v1::AgentMessage message) {
  Await(writing_);
  if (!open_) return;
  v1::ThinkRequest request;
  request.mutable_message()->Swap(&message);
  writing_ = true;
  call_->Write(request, &writing_);
}

bool RunStream::Receive(v1::ServiceMessage& message) {
  BeginRead();
  Await(reading_);
  if (!open_) return false;
  message.Swap(incoming_.mutable_message());
  requested_ = false;
  return true;
}

bool RunStream::WaitForMessage(absl::Duration timeout) {
  // The wait is cut into slices, so that one thread's long wait does not hold up another's glance.
  const absl::Time deadline = absl::Now() + timeout;
  do {
    const std::lock_guard lock(waiter_);
    BeginRead();
    const absl::Time slice = std::min(deadline, absl::Now() + absl::Milliseconds(10));
    while (reading_ && Poll(slice)) {
    }
    if (!reading_) return true;
  } while (absl::Now() < deadline);
  return false;
}

absl::Status RunStream::Finish() {
  Await(writing_);
  Await(reading_);
  grpc::Status status;
  finishing_ = true;
  call_->Finish(&status, &finishing_);
  Await(finishing_);
  finished_ = true;
  return client_.StatusOf(status);
}

void RunStream::Await(const bool& busy) {
  while (busy) Poll(absl::InfiniteFuture());
}

bool RunStream::Poll(absl::Time deadline) {
  void* tag = nullptr;
  bool ok = false;
  if (queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(deadline)) !=
      grpc::CompletionQueue::GOT_EVENT) {
    return false;
  }
  *static_cast<bool*>(tag) = false;
  if (tag == &reading_) open_ = ok;
  return true;
}

void RunStream::BeginRead() {
  if (std::exchange(requested_, true)) return;
  reading_ = true;
  call_->Read(&incoming_, &reading_);
}

}  // namespace surefoot::client
