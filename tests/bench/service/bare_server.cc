#include "tests/bench/service/bare_server.h"

#include <grpcpp/grpcpp.h>

#include <iostream>

#include "absl/synchronization/mutex.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "tests/bench/service/bare_store.h"

namespace surefoot::bench {
namespace {

struct BareService {
  BareStore store;
  v1::PlannerService::AsyncService service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  v1::PlanResponse step;
  v1::ThinkResponse pong;
};

// Deletes itself when it is over.
class BareCall {
 public:
  explicit BareCall(BareService& bare) : bare_(bare) {}
  virtual ~BareCall() = default;
  virtual void Proceed(bool ok) = 0;

 protected:
  BareService& bare_;
  grpc::ServerContext context_;
  int events_ = 0;
};

class BarePlan final : public BareCall {
 public:
  explicit BarePlan(BareService& bare) : BareCall(bare) {
    bare.service.RequestPlan(&context_, &request_, &stream_, bare.queue.get(), bare.queue.get(),
                             this);
  }

  void Proceed(bool ok) override {
    if (++events_ == 1) new BarePlan(bare_);
    if (!ok || events_ == 4) {
      delete this;
    } else if (events_ == 3) {
      stream_.WriteAndFinish(bare_.step, {}, grpc::Status::OK, this);
    } else if (events_ == 2) {
      stream_.Write(bare_.step, grpc::WriteOptions().set_buffer_hint(), this);
    } else {
      stream_.Write(bare_.step, this);
    }
  }

 private:
  v1::PlanRequest request_;
  grpc::ServerAsyncWriter<v1::PlanResponse> stream_{&context_};
};

class BareThink final : public BareCall {
 public:
  explicit BareThink(BareService& bare) : BareCall(bare) {
    bare.service.RequestThink(&context_, &stream_, bare.queue.get(), bare.queue.get(), this);
  }

  void Proceed(bool ok) override {
    if (++events_ == 1) new BareThink(bare_);
    if (!ok || events_ > 2 * kBarePingPongs + 2) {
      delete this;
    } else if (events_ % 2 == 1) {
      stream_.Read(&request_, this);
    } else if (events_ <= 2 * kBarePingPongs) {
      if (request_.message().action_result().step() != 0) bare_.store.Commit();
      stream_.Write(bare_.pong, this);
    } else {
      stream_.Finish(grpc::Status::OK, this);
    }
  }

 private:
  v1::ThinkRequest request_;
  grpc::ServerAsyncReaderWriter<v1::ThinkResponse, v1::ThinkRequest> stream_{&context_};
};

}  // namespace

void ServeBare(const std::string& store) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As surefootd does.
  BareService bare{BareStore(store)};
  bare.step.mutable_step()->set_action(std::string(128, 'x'));
  bare.pong.mutable_message()->mutable_run_action()->set_action(std::string(128, 'x'));
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&bare.service);
  bare.queue = builder.AddCompletionQueue();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  std::cout << "127.0.0.1:" << port << std::flush;

  for (int i = 0; i < 64; ++i) {
    new BarePlan(bare);
    new BareThink(bare);
  }
  void* tag = nullptr;
  bool ok = false;
  while (bare.queue->Next(&tag, &ok)) static_cast<BareCall*>(tag)->Proceed(ok);
}

}  // namespace surefoot::bench
