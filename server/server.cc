#include "server/server.h"

#include <future>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "prometheus/text_serializer.h"
#include "server/services/backend.h"
#include "server/services/health.h"
#include "server/services/janitor.h"
#include "server/store/columns.h"
#include "server/store/open.h"
#include "server/transport/http_server.h"
#include "server/transport/listener.h"

namespace surefoot::server {
namespace {

class AssembledServer final : public Server {
 public:
  explicit AssembledServer(Options options) : options_(std::move(options)) {}

  ~AssembledServer() override {
    if (!listener_) return;
    listener_->Drain();
    health_.StopServing();
    std::promise<void> drained;
    loop_.Post([&] { backend_->Drain([&] { drained.set_value(); }); });
    drained.get_future().wait();
    loop_.Post([&] { backend_->instances.RetireWatchers(ShuttingDown()); });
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
    SUREFOOT_ASSIGN_OR_RETURN(listener_,
                              Listener::Start(options_, std::move(access), store_->shared(),
                                              MakeRoutes(*backend_, health_), registry_));
    health_.OnChange([this](bool serving) { OnHealthChange(serving); });
    loops_.Start();
    return absl::OkStatus();
  }

  const std::string& address() const override { return listener_->address(); }
  const std::string& metrics_address() const override { return metrics_address_; }

 private:
  // A replica that has lost the store sends its clients to the others.
  void OnHealthChange(bool serving) {
    if (!store_->shared()) return;
    listener_->ShedClients(!serving);
    loop_.Post([this, serving] {
      if (serving) return backend_->work.Resume();
      const absl::Status cause = StoreError("this replica has lost it; try another");
      backend_->work.Retire(cause);
      backend_->instances.RetireWatchers(cause);
    });
  }

  absl::Status ServeMetrics() {
    using Page = HttpServer::Page;
    const auto metrics = [this] {
      return Page{.text = prometheus::TextSerializer().Serialize(registry_.Collect()),
                  .type = "text/plain; version=0.0.4; charset=utf-8"};
    };
    const auto alive = [] { return Page{.text = "alive\n"}; };
    const auto ready = [this] {
      return health_.serving() ? Page{200, "SERVING\n"} : Page{503, "NOT_SERVING\n"};
    };
    absl::StatusOr<std::unique_ptr<HttpServer>> http = HttpServer::Start(
        options_.metrics_listen, {{"/metrics", metrics}, {"/livez", alive}, {"/readyz", ready}});
    if (!http.ok()) {
      return absl::UnavailableError(
          absl::StrCat("cannot serve metrics on ", options_.metrics_listen, ": ",
                       http.status().message(), " --metrics-listen names another, or '' for none"));
    }
    http_ = *std::move(http);
    metrics_address_ = http_->address();
    return absl::OkStatus();
  }

  const Options options_;
  prometheus::Registry registry_;
  Metrics metrics_{registry_};
  SystemRuntime runtime_;
  EventLoops loops_{runtime_};
  EventLoop& loop_ = loops_.Add(EventLoop::Round::kAllPosted, EventLoop::Turns::kTaken);
  Health health_;
  std::unique_ptr<Store> store_;
  std::optional<Backend> backend_;
  std::unique_ptr<HttpServer> http_;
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
