#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tests/crash/ledger.h"
#include "tests/simulation/replica.h"

namespace surefoot::simulation {

// Where a call goes, and how long its caller waits for its end.
struct Target {
  int replica = 0;
  absl::Duration patience = absl::InfiniteDuration();
};

// Carries clients' calls to the replicas, and the answers back. It is a strand of its own.
class Network {
 public:
  using OnResponse = std::function<void(const google::protobuf::Message&)>;
  // Gets `OK`, the server's reason, or `BROKEN` if the server gave none.
  using OnEnd = std::function<void(const std::string&)>;

  // A replica is null while it is down. Errors that no fault explains go into `errors`.
  Network(Scheduler& scheduler, const std::vector<std::unique_ptr<Replica>>& replicas,
          crash::Ledger& errors);

  Scheduler& scheduler() { return scheduler_; }
  Target AnyReplica() { return {scheduler_.Below(std::ssize(replicas_))}; }

  // The call is null if the replica is down. The callbacks come later in any case.
  std::shared_ptr<server::FakeRpc> Open(Target target, const std::string& method,
                                        const google::protobuf::Message& request,
                                        OnResponse on_response, OnEnd on_end);

  // `done` gets nothing if the call fails.
  template <typename Response>
  void Call(Target target, const std::string& method, const google::protobuf::Message& request,
            std::function<void(const std::optional<Response>&)> done) {
    const auto response = std::make_shared<std::optional<Response>>();
    Open(
        target, method, request,
        [response](const google::protobuf::Message& one) { response->emplace().CopyFrom(one); },
        [response, done = std::move(done)](const std::string& reason) {
          done(reason == "OK" ? *response : std::nullopt);
        });
  }

 private:
  struct OpenCall {
    std::shared_ptr<server::FakeRpc> rpc;
    absl::Duration deadline;
    OnResponse on_response;
    OnEnd on_end;
  };

  bool Deliver();
  // Returns the reason, if the call has ended.
  std::optional<std::string> DeliverTo(OpenCall& call, bool& delivered);

  Scheduler& scheduler_;
  const std::vector<std::unique_ptr<Replica>>& replicas_;
  crash::Ledger& errors_;
  std::list<OpenCall> calls_;
};

}  // namespace surefoot::simulation
