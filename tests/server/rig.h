#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/services/backend.h"
#include "server/services/health.h"
#include "server/services/routes.h"
#include "surefoot/v1/planner_service.pb.h"
#include "surefoot/v1/run_service.pb.h"
#include "tests/server/fake_rpc.h"
#include "tests/server/test_store.h"

namespace surefoot::server {

// Real threads and the real time of day, but timers that fire only when the test moves the clock.
class RigRuntime final : public SystemRuntime {
 public:
  absl::Time Now() const override { return SystemRuntime::Now() + Uptime(); }
  absl::Duration Uptime() const override { return absl::Nanoseconds(nanoseconds_.load()); }
  void Advance(absl::Duration time) { nanoseconds_ += absl::ToInt64Nanoseconds(time); }

 private:
  std::atomic<int64_t> nanoseconds_ = 0;
};

// A server with no transport and a clock that stands still. Its loops run only when the test
// lets them. Destroying it is a crash: nothing is drained.
class Rig {
 public:
  // By then a commit that keeps failing has been given up.
  static constexpr absl::Duration kRetriesEnd = absl::Seconds(3);

  explicit Rig(TestStore& store, Options options = {});
  ~Rig();

  // Starts a call, and does not run the loop. For any thread.
  std::shared_ptr<FakeRpc> Open(const std::string& method, const std::string& request,
                                Scope scope = Scope::kAdmin);
  // Gives each loop one round, and returns whether any had something to do.
  bool RunRound();
  // Runs the loops until they and the workers have nothing left to do.
  void RunUntilIdle();
  void Advance(absl::Duration time);

  // A whole call, returning its last response. While the store fails, it waits out the retries.
  template <typename Response>
  absl::StatusOr<Response> Call(const std::string& method, const std::string& request,
                                Scope scope = Scope::kAdmin) {
    Response response;
    const absl::Status status = Exchange(method, request, scope, &response);
    return status.ok() ? absl::StatusOr<Response>(response) : status;
  }
  // A whole call, returning `OK` or the error's reason.
  std::string Try(const std::string& method, const std::string& request,
                  Scope scope = Scope::kAdmin);

  // `extra` is more of the request.
  std::string PutRole(const std::string& yaml, const std::string& extra = "",
                      Scope scope = Scope::kAdmin);
  // Puts the role, and creates its instance `a`.
  void Prepare(const std::string& yaml);
  v1::Instance Get(const std::string& name = "a");
  // As in `ammo=5 health=30`.
  std::string StateOf(const std::string& name = "a");

  // Sends a run's next message, if any, runs until idle, and returns what has arrived.
  std::vector<v1::ServiceMessage> Step(FakeRpc& run, const std::string& message = "");

  Backend& backend() { return *backend_; }
  RigRuntime& runtime() { return runtime_; }
  // To start them on threads of their own.
  EventLoops& loops() { return loops_; }
  TestConnection& database() { return *database_; }
  prometheus::Registry& registry() { return registry_; }

 private:
  absl::Status Exchange(const std::string& method, const std::string& request, Scope scope,
                        google::protobuf::Message* response);

  const Options options_;
  prometheus::Registry registry_;
  Metrics metrics_{registry_};
  RigRuntime runtime_;
  EventLoops loops_{runtime_};
  EventLoop& loop_ = loops_.Add(EventLoop::Round::kAllPosted);
  TestConnection* database_ = nullptr;
  std::unique_ptr<Store> store_;
  Health health_;
  std::unique_ptr<Backend> backend_;
  std::vector<Route> routes_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<FakeRpc>> opened_;
};

// `OK` or the reason; `(open)` for a call that has not ended.
std::string ReasonOf(const std::optional<absl::Status>& status);

}  // namespace surefoot::server
