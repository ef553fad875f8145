#include "tests/bench/service/load.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <stdexcept>

#include "absl/time/clock.h"

namespace surefoot::bench {
namespace {

using google::protobuf::MessageLite;

// Takes one caller through its calls, with one operation outstanding at a time.
class Lane {
 public:
  Lane(const Channel& channel, const Load& load, Caller& caller, grpc::CompletionQueue& queue)
      : stub_(channel), load_(load), caller_(caller), queue_(queue) {}

  // Returns whether there is a next call.
  bool Begin() {
    const MessageLite* request = caller_.Begin();
    if (request == nullptr) return false;
    start_ = absl::Now();
    call_.reset();
    context_.emplace().set_initial_metadata_corked(true);
    call_ = stub_.PrepareCall(&*context_, load_.method, &queue_);
    call_->StartCall(nullptr);  // Corked, so it goes out with the first write and has no tag.
    phase_ = Phase::kWriting;
    load_.two_way ? call_->Write(*request, this) : call_->WriteLast(*request, {}, this);
    return true;
  }

  // Returns the call's time once it has ended.
  std::optional<absl::Duration> Proceed(bool ok) {
    if (phase_ == Phase::kFinishing) {
      if (!status_.ok()) Fail(load_.method + " failed: " + status_.error_message());
      return absl::Now() - start_;
    }
    const MessageLite* answer = ok && phase_ == Phase::kReading ? caller_.Answer() : nullptr;
    if (answer != nullptr) {
      phase_ = Phase::kWriting;
      call_->Write(*answer, this);
    } else if (ok) {
      phase_ = Phase::kReading;
      call_->Read(&caller_.response(), this);
    } else {
      phase_ = Phase::kFinishing;
      call_->Finish(&status_, this);
    }
    return std::nullopt;
  }

 private:
  enum class Phase : uint8_t { kWriting, kReading, kFinishing };

  grpc::TemplatedGenericStub<MessageLite, MessageLite> stub_;
  const Load& load_;
  Caller& caller_;
  grpc::CompletionQueue& queue_;
  std::optional<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<MessageLite, MessageLite>> call_;
  Phase phase_ = Phase::kWriting;
  absl::Time start_;
  grpc::Status status_;
};

}  // namespace

Channel Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

double Samples::Percentile(int percent) {
  const auto nth = micros_.begin() + (count() - 1) * percent / 100;
  std::ranges::nth_element(micros_, nth);
  return *nth;
}

Samples Drive(const std::vector<Channel>& channels, const Load& load) {
  const absl::Time end = absl::Now() + load.time;
  grpc::CompletionQueue queue;
  std::deque<Lane> lanes;
  int busy = 0;
  for (const std::unique_ptr<Caller>& caller : load.callers) {
    if (lanes.emplace_back(channels[lanes.size() % channels.size()], load, *caller, queue).Begin())
      ++busy;
  }
  Samples calls;
  void* tag = nullptr;
  bool ok = false;
  while (busy > 0 && queue.Next(&tag, &ok)) {
    Lane& lane = *static_cast<Lane*>(tag);
    if (const std::optional<absl::Duration> time = lane.Proceed(ok)) {
      calls.Add(*time);
      if (absl::Now() >= end || !lane.Begin()) --busy;
    }
  }
  return calls;
}

void Fail(const std::string& why) { throw std::runtime_error(why); }

}  // namespace surefoot::bench
