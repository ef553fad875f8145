#include "server/transport/listener.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "planner/base/error.h"
#include "server/telemetry/log.h"
#include "server/transport/grpc_server.h"
#include "server/transport/reflection.h"

namespace surefoot::server {
namespace {

constexpr size_t kMaxBytesWithoutToken = 2 << 10;
// Each method has its own limit on open calls, so that a flood of one locks out no other.
constexpr int kMaxCallsOfAMethod = 20'000;
constexpr int kMaxCallsWithoutToken = 1'000;
// Time enough for a health check.
constexpr absl::Duration kConnectionAgeWhileShedding = absl::Milliseconds(400);

absl::string_view HeaderOf(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

// gRPC can ask its clients to leave only by shutting down, and takes the age of connections only at
// its start. So to change either, a new server takes over the port while the old ends its calls.
class GrpcListener final : public Listener {
 public:
  GrpcListener(const Options& options, Access access, bool among_replicas)
      : options_(options),
        access_(std::move(access)),
        balanced_(among_replicas && !absl::StartsWith(options.listen, "unix:")) {}

  ~GrpcListener() override { Want(Mode::kClosed); }

  absl::Status Listen(std::vector<Route> routes, prometheus::Registry& registry) {
    routes_ = std::move(routes);
    AddReflection(routes_);
    for (const Route& route : routes_) {
      const size_t most_bytes =
          route.scope == Scope::kNone ? kMaxBytesWithoutToken : kMaxRequestBytes;
      ServedMethod& method = methods_.emplace_back(*route.method, most_bytes, registry);
      method.admit = [this, &route, &method](const std::shared_ptr<GrpcCall>& call) {
        Admit(call, route, method.kind);
      };
    }
    SUREFOOT_TRY(StartServer(options_.listen, Mode::kServing));
    address_ = servers_.back()->address();
    if (balanced_) keeper_ = std::jthread([this] { FollowMode(); });
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }
  void ShedClients(bool shed) override { Want(shed ? Mode::kShedding : Mode::kServing); }
  void Drain() override { Want(Mode::kClosed); }

 private:
  enum class Mode : uint8_t { kServing, kShedding, kClosed };

  void Want(Mode mode) {
    const std::lock_guard lock(mutex_);
    if (wanted_ != Mode::kClosed) wanted_ = mode;
    mode_changed_.notify_one();
  }

  absl::Status StartServer(const std::string& address, Mode mode) {
    absl::Duration age = balanced_ ? options_.max_connection_age : absl::InfiniteDuration();
    if (mode == Mode::kShedding) age = kConnectionAgeWhileShedding;
    SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<GrpcServer> server,
                              GrpcServer::Start({options_, address, age, methods_, calls_}));
    servers_.push_back(std::move(server));
    return absl::OkStatus();
  }

  void FollowMode() {
    bool listening = true;
    for (Mode mode = Mode::kServing; mode != Mode::kClosed;) {
      std::erase_if(servers_, [](const auto& server) { return server->deserted(); });
      std::unique_lock lock(mutex_);
      mode_changed_.wait_for(lock, std::chrono::seconds(1), [&] { return wanted_ != mode; });
      if (wanted_ == mode && listening) continue;
      mode = wanted_;
      lock.unlock();

      for (const std::unique_ptr<GrpcServer>& server : servers_) server->Retire();
      if (mode == Mode::kClosed) break;
      const absl::Status started = StartServer(address_, mode);
      listening = started.ok();
      if (!listening) {
        Log(LogLevel::kError, "cannot listen", {{"error", std::string(started.message())}});
      }
    }
  }

  int MaxCalls(const Route& route) const {
    if (route.scope == Scope::kNone) return kMaxCallsWithoutToken;
    return kMaxCallsOfAMethod + (route.method->client_streaming() ? options_.max_runs : 0);
  }

  void Admit(const std::shared_ptr<GrpcCall>& call, const Route& route,
             const CallKind& kind) const {
    const absl::StatusOr<Scope> scope =
        route.scope == Scope::kNone
            ? Scope::kNone
            : access_.Authenticate(HeaderOf(call->context(), "authorization"));
    call->Begin(call, {.scope = scope.value_or(Scope::kNone),
                       .trace_id = TraceIdOf(HeaderOf(call->context(), "traceparent"))});

    absl::Status refusal = scope.status();
    if (kind.open > MaxCalls(route)) {
      refusal.Update(
          Error(v1::ERROR_REASON_OVERLOADED, "too many such calls are open; retry later"));
    }
    if (!refusal.ok()) return call->Finish(refusal);
    route.Serve(call);
  }

  const Options& options_;
  const Access access_;
  const bool balanced_;  // Clients may have other replicas to go to.
  std::string address_;
  std::vector<Route> routes_;
  std::deque<ServedMethod> methods_;
  OpenCalls calls_;
  std::vector<std::unique_ptr<GrpcServer>> servers_;  // All but the last are retired.

  std::mutex mutex_;
  std::condition_variable mode_changed_;
  Mode wanted_ = Mode::kServing;
  std::jthread keeper_;  // While it runs, only it uses `servers_`.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(const Options& options, Access access,
                                                          bool among_replicas,
                                                          std::vector<Route> routes,
                                                          prometheus::Registry& registry) {
  auto listener = std::make_unique<GrpcListener>(options, std::move(access), among_replicas);
  SUREFOOT_TRY(listener->Listen(std::move(routes), registry));
  return listener;
}

}  // namespace surefoot::server
