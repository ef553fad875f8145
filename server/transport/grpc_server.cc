#include "server/transport/grpc_server.h"

#include <grpc/grpc.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "planner/base/error.h"

namespace surefoot::server {
namespace {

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

int AsArgument(absl::Duration time) {
  return static_cast<int>(absl::ToInt64Milliseconds(std::min(time, absl::Hours(24))));
}

void Configure(grpc::ServerBuilder& builder, const Options& options,
               absl::Duration connection_age) {
  const int keepalive_ms = AsArgument(options.keepalive);
  if (connection_age != absl::InfiniteDuration()) {
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, AsArgument(connection_age));
  }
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

class RunningServer final : public GrpcServer {
 public:
  explicit RunningServer(OpenCalls& calls) : calls_(calls) {}

  ~RunningServer() override {
    StopAccepting();
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + kLastCallsGrace);
    // Until then, one of them might still use its queue.
    for (const CallQueue& queue : queues_) calls_.WaitForNone(queue);
    server_.reset();
    queues_.clear();
  }

  absl::Status Listen(const Setup& setup) {
    const std::string& address = setup.address;
    grpc::ServerBuilder builder;
    Configure(builder, setup.options, setup.connection_age);
    int port = 0;
    builder.AddListeningPort(address, CredentialsFor(setup.options), &port);
    const int queues = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / 2, 1, 4);
    for (int i = 0; i < queues; ++i) queues_.emplace_back(builder.AddCompletionQueue());
    for (ServedMethod& method : setup.methods) {
      ByteService& service = services_[method.descriptor.service()];
      const int index = service.Add(method.descriptor);
      for (int i = 0; i < queues * kAcceptorsPerMethod; ++i) {
        acceptors_.emplace_back(*this, method, service, index, queues_[i % queues]);
      }
    }
    for (auto& [descriptor, service] : services_) builder.RegisterService(&service);

    if (!IsLiveSocket(address)) server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError(absl::StrCat(
          "cannot listen on ", address, ": is it this machine's, and free?",
          setup.options.tls_key.empty() ? "" : " Are the certificate and key PEM, and a pair?"));
    }
    address_ = absl::StartsWith(address, "unix:")
                   ? address
                   : absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
    for (Acceptor& acceptor : acceptors_) acceptor.Await();
    for (CallQueue& queue : queues_) queue.Start();
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

  // grpc::Server::Shutdown does the same, but then waits for the last call.
  void Retire() override {
    if (!StopAccepting()) return;
    grpc_server_shutdown_and_notify(server_->c_server(), queues_.front().get().cq(), &desertion_);
  }
  bool deserted() const override { return desertion_.happened; }

 private:
  // Waits for one call of a method after another.
  class Acceptor final : public Completion {
   public:
    Acceptor(RunningServer& server, ServedMethod& method, ByteService& service, int index,
             CallQueue& queue)
        : server_(server), method_(method), service_(service), index_(index), queue_(queue) {}

    void Await() {
      const std::shared_lock lock(server_.accepting_);
      if (server_.stopped_) return;
      next_ = server_.calls_.Make(method_.kind, queue_);
      service_.Request(index_, *next_, queue_.get(), *this);
    }

    void Complete(bool ok) override {
      const std::shared_ptr<GrpcCall> call = std::move(next_);
      if (!ok) return;
      Await();
      method_.admit(call);
    }

   private:
    RunningServer& server_;
    ServedMethod& method_;
    ByteService& service_;
    const int index_;
    CallQueue& queue_;
    std::shared_ptr<GrpcCall> next_;
  };

  struct Desertion final : grpc::internal::CompletionQueueTag {
    bool FinalizeResult(void** /*tag*/, bool* /*ok*/) override {
      happened = true;
      return false;  // The queue's thread hears nothing of it.
    }

    std::atomic<bool> happened = false;
  };

  // False if it had stopped already.
  bool StopAccepting() {
    const std::unique_lock lock(accepting_);
    return !std::exchange(stopped_, true);
  }

  OpenCalls& calls_;
  std::string address_;
  std::map<const google::protobuf::ServiceDescriptor*, ByteService> services_;
  std::deque<CallQueue> queues_;
  std::unique_ptr<grpc::Server> server_;
  std::deque<Acceptor> acceptors_;
  std::shared_mutex accepting_;  // No call may be requested once the server is shut down.
  bool stopped_ = false;
  Desertion desertion_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const Setup& setup) {
  auto server = std::make_unique<RunningServer>(setup.calls);
  SUREFOOT_TRY(server->Listen(setup));
  return server;
}

}  // namespace surefoot::server
