#include "server/server.h"

#include <exception>
#include <future>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "prometheus/exposer.h"
#include "server/services/backend.h"
#include "server/services/health.h"
#include "server/services/janitor.h"
#include "server/store/open.h"
#include "server/transport/listener.h"

namespace surefoot::server {
namespace {

class AssembledServer final : public Server {
 public:
  explicit AssembledServer(Options options) : options_(std::move(options)) {}

  ~AssembledServer() override {
    if (!listener_) return;
    health_.StopServing();
    std::promise<void> drained;
    loop_.Post([&] { backend_->runs.Drain([&] { drained.set_value(); }); });
    drained.get_future().wait();
    loop_.Post([&] { backend_->instances.AnnounceShutdown(); });
    listener_.reset();
    loops_.Stop();
  }

  absl::Status Serve(Access access) {
    SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Database> database,
                              OpenStore(options_.store, options_.lease));
    SUREFOOT_ASSIGN_OR_RETURN(store_, Store::Create(std::move(database), loops_, loop_));
    backend_.emplace(options_, runtime_, loop_, *store_, metrics_);
    SUREFOOT_TRY(StartJanitor(*backend_, health_));
    if (!options_.metrics_listen.empty()) SUREFOOT_TRY(ServeMetrics());
    SUREFOOT_ASSIGN_OR_RETURN(
        listener_,
        Listener::Start(options_, std::move(access), MakeRoutes(*backend_, health_), *registry_));
    loops_.Start();
    return absl::OkStatus();
  }

  const std::string& address() const override { return listener_->address(); }
  const std::string& metrics_address() const override { return metrics_address_; }

 private:
  absl::Status ServeMetrics() {
    const std::string& address = options_.metrics_listen;
    try {
      exposer_ = std::make_unique<prometheus::Exposer>(address);
    } catch (const std::exception&) {
      return absl::UnavailableError(absl::StrCat(
          "cannot serve metrics on ", address,
          ": is it this machine's, and free? --metrics-listen names another, or '' for none"));
    }
    exposer_->RegisterCollectable(registry_);
    metrics_address_ = absl::StrCat(address.substr(0, address.rfind(':')), ":",
                                    exposer_->GetListeningPorts().front());
    return absl::OkStatus();
  }

  const Options options_;
  const std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
  Metrics metrics_{*registry_};
  SystemRuntime runtime_;
  EventLoops loops_{runtime_};
  EventLoop& loop_ = loops_.Add(EventLoop::Round::kAllPosted);
  Health health_;
  std::unique_ptr<Store> store_;
  std::optional<Backend> backend_;
  std::unique_ptr<prometheus::Exposer> exposer_;
  std::string metrics_address_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options) {
  SUREFOOT_ASSIGN_OR_RETURN(Access access, Access::Create(options));
  auto server = std::make_unique<AssembledServer>(options);
  SUREFOOT_TRY(server->Serve(std::move(access)));
  return server;
}

}  // namespace surefoot::server
