#include "tests/server/fake_rpc.h"

#include <gtest/gtest.h>

#include <utility>

#include "google/protobuf/text_format.h"

namespace surefoot::server {
namespace {

std::unique_ptr<google::protobuf::Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<google::protobuf::Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

}  // namespace

template <typename Change>
void FakeRpc::Update(Change change) {
  ReadCallback on_read;
  Callback on_written;
  Callback on_cancel;
  absl::Status read;
  bool over = false;
  bool cancelled = false;
  {
    const std::lock_guard lock(mutex_);
    change();
    cancelled = cancelled_;
    over = cancelled_ || status_;
    if (over) on_cancel = std::exchange(on_cancel_, nullptr);
    if (over || !paused_) on_written = std::exchange(on_written_, nullptr);
    if (over || (!paused_ && (writes_closed_ || !requests_.empty()))) {
      on_read = std::exchange(on_read_, nullptr);
    }
    if (on_read && requests_.empty()) {
      read = absl::OutOfRangeError("no more requests");
    } else if (on_read) {
      read_into_->ParseFromString(requests_.front());
      requests_.pop_front();
    }
    changed_.notify_all();
  }
  if (on_cancel && cancelled) on_cancel();
  if (on_written && !over) on_written();
  if (on_read && !over) on_read(read);
}

void FakeRpc::Write(const std::string& text) {
  const auto request = NewMessage(method_.input_type());
  const std::string whole = method_.client_streaming() ? "message { " + text + " }" : text;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(whole, request.get())) << text;
  Write(*request);
}

void FakeRpc::Write(const google::protobuf::Message& request) {
  Update([&] { requests_.push_back(request.SerializeAsString()); });
}

void FakeRpc::CloseWrites() {
  Update([&] { writes_closed_ = true; });
}

void FakeRpc::Cancel() {
  Update([&] { cancelled_ = true; });
}

void FakeRpc::Pause(bool paused) {
  Update([&] { paused_ = paused; });
}

std::unique_ptr<google::protobuf::Message> FakeRpc::Take(bool wait) {
  std::unique_lock lock(mutex_);
  if (wait) changed_.wait(lock, [&] { return flushed_ > 0 || status_; });
  if (flushed_ == 0) return nullptr;
  auto response = NewMessage(method_.output_type());
  response->ParseFromString(responses_.front());
  responses_.pop_front();
  --flushed_;
  return response;
}

std::optional<absl::Status> FakeRpc::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void FakeRpc::Read(google::protobuf::MessageLite& into, ReadCallback done) {
  Update([&] {
    read_into_ = &into;
    on_read_ = std::move(done);
  });
}

void FakeRpc::Send(const google::protobuf::MessageLite& message) {
  Update([&] {
    if (!status_ && !cancelled_) responses_.push_back(message.SerializeAsString());
  });
}

void FakeRpc::Flush(Callback written) {
  Update([&] {
    flushed_ = responses_.size();
    if (written) on_written_ = std::move(written);
  });
}

void FakeRpc::Finish(const absl::Status& status) {
  Update([&] {
    flushed_ = responses_.size();
    if (!status_ && !cancelled_) status_ = status;
  });
}

void FakeRpc::OnCancel(Callback cancelled) {
  Update([&] { on_cancel_ = std::move(cancelled); });
}

bool FakeRpc::cancelled() const {
  const std::lock_guard lock(mutex_);
  return cancelled_;
}

}  // namespace surefoot::server
