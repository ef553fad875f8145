#include "server/transport/listener.h"

#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "planner/base/error.h"
#include "server/transport/open_calls.h"
#include "server/transport/reflection.h"

namespace surefoot::server {
namespace {

constexpr size_t kMaxRequestBytes = 8 << 20;
constexpr size_t kMaxBytesWithoutToken = 2 << 10;
// Each method has its own limit on open calls, so that a flood of one locks out no other.
constexpr int kMaxCallsOfAMethod = 20'000;
constexpr int kMaxCallsWithoutToken = 1'000;
// Calls of one method that each queue is ready to take at once.
constexpr int kAcceptorsPerMethod = 4;
constexpr auto kLastCallsGrace = std::chrono::milliseconds(200);

// Declares methods to gRPC the way generated code does, but all as streams of bytes.
class ByteService final : public grpc::Service {
 public:
  int Add(const google::protobuf::MethodDescriptor& method) {
    paths_.push_back(absl::StrCat("/", std::string(method.service()->full_name()), "/",
                                  std::string(method.name())));
    AddMethod(new grpc::internal::RpcServiceMethod(
        paths_.back().c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    const int index = static_cast<int>(paths_.size()) - 1;
    MarkMethodAsync(index);
    return index;
  }

  void Request(int index, GrpcCall& call, grpc::ServerCompletionQueue& queue, Completion& tag) {
    RequestAsyncBidiStreaming(index, &call.context(), &call.stream(), &queue, &queue, &tag);
  }

 private:
  std::deque<std::string> paths_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(const Options& options) {
  if (options.tls_key.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      options.tls_client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                    : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  tls.pem_root_certs = options.tls_client_ca;
  tls.pem_key_cert_pairs.push_back({options.tls_key, options.tls_certificate});
  return grpc::SslServerCredentials(tls);
}

void Configure(grpc::ServerBuilder& builder, const Options& options) {
  const int keepalive_ms =
      static_cast<int>(absl::ToInt64Milliseconds(std::min(options.keepalive, absl::Hours(24))));
  // Otherwise a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, keepalive_ms);
  // A client that is busy in a body may take several seconds to answer a ping.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2 * keepalive_ms);
  // Later versions of gRPC go by this instead, which is a minute by default.
  builder.AddChannelArgument("grpc.http2.ping_timeout_ms", 2 * keepalive_ms);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 4'000);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);  // See IsCompressed.
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // Near this much in its buffers, gRPC shrinks its windows and then drops streams.
  const size_t buffer_bytes = (size_t{1} << 30) + (size_t{32} << 10) * options.max_runs;
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(buffer_bytes));
}

// gRPC would delete the socket of a live server, and take its place.
bool IsLiveSocket(absl::string_view address) {
  sockaddr_un name{.sun_family = AF_UNIX};
  if (!absl::ConsumePrefix(&address, "unix:") || address.size() >= sizeof(name.sun_path)) {
    return false;
  }
  std::ranges::copy(address, name.sun_path);
  const int probe = socket(AF_UNIX, SOCK_STREAM, 0);
  const bool live = connect(probe, reinterpret_cast<sockaddr*>(&name), sizeof(name)) == 0;
  close(probe);
  return live;
}

absl::string_view HeaderOf(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

class GrpcListener final : public Listener {
 public:
  GrpcListener(const Options& options, Access access)
      : access_(std::move(access)), max_runs_(options.max_runs) {}

  ~GrpcListener() override {
    {
      const std::unique_lock lock(accepting_);
      stopped_ = true;
    }
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + kLastCallsGrace);
    calls_.WaitForNone();  // Until then, one of them might still use its queue.
    server_.reset();
    queues_.clear();
  }

  absl::Status Start(const Options& options, std::vector<Route> routes,
                     prometheus::Registry& registry) {
    AddReflection(routes);
    grpc::ServerBuilder builder;
    Configure(builder, options);
    int port = 0;
    builder.AddListeningPort(options.listen, CredentialsFor(options), &port);
    for (Route& route : routes) {
      ByteService& service = services_[route.method->service()];
      const int index = service.Add(*route.method);
      methods_.emplace_back(std::move(route), service, index, registry);
    }
    for (auto& [descriptor, service] : services_) builder.RegisterService(&service);
    const int queues = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / 2, 1, 4);
    for (int i = 0; i < queues; ++i) queues_.emplace_back(builder.AddCompletionQueue());

    if (!IsLiveSocket(options.listen)) server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError(absl::StrCat(
          "cannot listen on ", options.listen, ": is it this machine's, and free?",
          options.tls_key.empty() ? "" : " Are the certificate and key PEM, and a pair?"));
    }
    address_ = absl::StartsWith(options.listen, "unix:")
                   ? options.listen
                   : absl::StrCat(options.listen.substr(0, options.listen.rfind(':')), ":", port);
    for (CallQueue& queue : queues_) {
      for (Method& method : methods_) {
        for (int i = 0; i < kAcceptorsPerMethod; ++i) {
          acceptors_.emplace_back(*this, method, queue).Await();
        }
      }
      queue.Start();
    }
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

 private:
  struct Method {
    Method(Route served, ByteService& service, int index, prometheus::Registry& registry)
        : route(std::move(served)),
          service(service),
          index(index),
          kind{.metrics{registry, *route.method},
               .request_type = *route.method->input_type(),
               .most_request_bytes =
                   route.scope == Scope::kNone ? kMaxBytesWithoutToken : kMaxRequestBytes} {}

    Route route;
    ByteService& service;
    int index;
    CallKind kind;
  };

  // Waits for one call of a method after another.
  class Acceptor final : public Completion {
   public:
    Acceptor(GrpcListener& listener, Method& method, CallQueue& queue)
        : listener_(listener), method_(method), queue_(queue) {}

    void Await() {
      const std::shared_lock lock(listener_.accepting_);
      if (listener_.stopped_) return;
      next_ = listener_.calls_.Make(method_.kind, queue_);
      method_.service.Request(method_.index, *next_, queue_.get(), *this);
    }

    void Complete(bool ok) override {
      const std::shared_ptr<GrpcCall> call = std::move(next_);
      if (!ok) return;
      Await();
      listener_.Admit(call, method_);
    }

   private:
    GrpcListener& listener_;
    Method& method_;
    CallQueue& queue_;
    std::shared_ptr<GrpcCall> next_;
  };

  int MaxCalls(const Route& route) const {
    if (route.scope == Scope::kNone) return kMaxCallsWithoutToken;
    return kMaxCallsOfAMethod + (route.method->client_streaming() ? max_runs_ : 0);
  }

  void Admit(const std::shared_ptr<GrpcCall>& call, const Method& method) const {
    const Route& route = method.route;
    const absl::StatusOr<Scope> scope =
        route.scope == Scope::kNone
            ? Scope::kNone
            : access_.Authenticate(HeaderOf(call->context(), "authorization"));
    call->Begin(call, {.scope = scope.value_or(Scope::kNone),
                       .trace_id = TraceIdOf(HeaderOf(call->context(), "traceparent"))});

    absl::Status refusal = scope.status();
    if (method.kind.open > MaxCalls(route)) {
      refusal.Update(
          Error(v1::ERROR_REASON_OVERLOADED, "too many such calls are open; retry later"));
    }
    if (!refusal.ok()) return call->Finish(refusal);
    route.Serve(call);
  }

  const Access access_;
  const int max_runs_;
  OpenCalls calls_;
  std::string address_;
  std::map<const google::protobuf::ServiceDescriptor*, ByteService> services_;
  std::deque<Method> methods_;
  std::deque<CallQueue> queues_;
  std::unique_ptr<grpc::Server> server_;
  std::deque<Acceptor> acceptors_;
  std::shared_mutex accepting_;  // No call may be requested once the server is shut down.
  bool stopped_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(const Options& options, Access access,
                                                          std::vector<Route> routes,
                                                          prometheus::Registry& registry) {
  auto listener = std::make_unique<GrpcListener>(options, std::move(access));
  SUREFOOT_TRY(listener->Start(options, std::move(routes), registry));
  return listener;
}

}  // namespace surefoot::server
