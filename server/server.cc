#include "server/server.h"

#include <exception>
#include <future>
#include <thread>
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
  AssembledServer(Options options, std::unique_ptr<Database> database)
      : options_(std::move(options)),
        database_(std::move(database)),
        backend_(options_, *database_, loop_, metrics_) {}

  ~AssembledServer() override {
    if (!loop_thread_.joinable()) return;
    health_.StopServing();
    std::promise<void> drained;
    loop_.Post([&] { backend_.runs.Drain([&] { drained.set_value(); }); });
    drained.get_future().wait();
    loop_.Post([&] { backend_.instances.AnnounceShutdown(); });
    listener_.reset();
    loop_.Stop();
    loop_thread_.join();
  }

  absl::Status Serve(Access access) {
    SUREFOOT_TRY(StartJanitor(backend_, [this](bool leased) { health_.SetLeased(leased); }));
    if (!options_.metrics_listen.empty()) SUREFOOT_TRY(ServeMetrics());
    absl::StatusOr<std::unique_ptr<Listener>> listener =
        Listener::Start(options_, std::move(access), MakeRoutes(backend_, health_), *registry_);
    SUREFOOT_TRY(listener.status());
    listener_ = *std::move(listener);
    loop_thread_ = std::thread([this] { loop_.Run(); });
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
  const std::unique_ptr<Database> database_;
  EventLoop loop_;
  Health health_;
  Backend backend_;
  std::unique_ptr<prometheus::Exposer> exposer_;
  std::string metrics_address_;
  std::unique_ptr<Listener> listener_;
  std::thread loop_thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options) {
  absl::StatusOr<Access> access = Access::Create(options);
  SUREFOOT_TRY(access.status());
  absl::StatusOr<std::unique_ptr<Database>> database = OpenStore(options.store, options.lease);
  SUREFOOT_TRY(database.status());
  auto server = std::make_unique<AssembledServer>(options, *std::move(database));
  SUREFOOT_TRY(server->Serve(*std::move(access)));
  return server;
}

}  // namespace surefoot::server
