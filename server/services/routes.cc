#include "server/services/routes.h"

#include <string>
#include <type_traits>
#include <utility>

#include "planner/base/error.h"
#include "server/services/health.h"
#include "server/services/requests.h"
#include "server/services/run_stream.h"
#include "server/services/services.h"

namespace surefoot::server {
namespace {

// The method that takes this request, in the one service of the request's file.
template <typename Request>
const google::protobuf::MethodDescriptor* MethodOf(const char* name) {
  return Request::descriptor()->file()->service(0)->FindMethodByName(name);
}

// Reads a call's one request, and calls `handle(request, rpc)` on a transport thread.
template <typename Request, typename Handler>
Route WithRequest(const char* name, Scope scope, Handler handle) {
  return {MethodOf<Request>(name), scope, [handle](const RpcPtr& rpc) {
            Receive<Request>(*rpc, [handle, rpc](absl::StatusOr<std::unique_ptr<Request>> request) {
              if (request.ok()) return handle(*std::move(request), rpc);
              rpc->Finish(WithReason(v1::ERROR_REASON_INVALID_REQUEST, request.status()));
            });
          }};
}

// Makes routes that go to the loop.
class Router {
 public:
  explicit Router(Backend& backend) : backend_(backend) {}

  template <typename Request>
  Route To(const char* name, Scope scope, void (*handler)(Backend&, Request, const RpcPtr&)) const {
    return OnLoop<std::remove_cvref_t<Request>>(name, scope, handler);
  }

  Route ToRun(const char* name, v1::RunMode mode) const {
    return {MethodOf<v1::ThinkRequest>(name), Scope::kAgent,
            [&backend = backend_, mode](RpcPtr rpc) {
              backend.loop.Post([&backend, mode, rpc = std::move(rpc)] {
                backend.runs.Open(MakeRunStream(rpc), mode);
              });
            }};
  }

  Route ToWork() const {
    return {MethodOf<v1::ThinkRequest>("Work"), Scope::kAgent, [&backend = backend_](RpcPtr rpc) {
              backend.loop.Post([&backend, rpc = std::move(rpc)] { backend.work.Open(rpc); });
            }};
  }

 private:
  template <typename Request, typename Handler>
  Route OnLoop(const char* name, Scope scope, Handler handler) const {
    return WithRequest<Request>(
        name, scope, [&backend = backend_, handler](std::unique_ptr<Request> request, RpcPtr rpc) {
          backend.loop.Post(
              [&backend, handler, request = std::move(request), rpc = std::move(rpc)]() mutable {
                handler(backend, std::move(*request), rpc);
              });
        });
  }

  Backend& backend_;
};

}  // namespace

void Route::Serve(const RpcPtr& rpc) const {
  const absl::Status allowed = CheckScope(rpc->caller(), scope, method->name());
  if (!allowed.ok()) return rpc->Finish(allowed);
  handle(rpc);
}

std::vector<Route> MakeRoutes(Backend& backend, Health& health) {
  using HealthRequest = grpc::health::v1::HealthCheckRequest;
  const Router route(backend);
  // Handlers ask more of a caller who changes a role or sets an external variable.
  return {
      route.To("Plan", Scope::kRead, PlanFor),
      route.ToRun("Think", v1::RUN_MODE_THINK),
      route.ToRun("ExecuteViaHandle", v1::RUN_MODE_HANDLE),
      route.ToWork(),

      route.To("PutRole", Scope::kAgent, PutRole),
      route.To("GetRole", Scope::kRead, GetRole),
      route.To("ListRoles", Scope::kRead, ListRoles),
      route.To("DeleteRole", Scope::kAdmin, DeleteRole),
      route.To("ValidateRole", Scope::kRead, ValidateRole),

      route.To("CreateInstance", Scope::kAgent, CreateInstance),
      route.To("GetInstance", Scope::kRead, GetInstance),
      route.To("ListInstances", Scope::kRead, ListInstances),
      route.To("UpdateInstance", Scope::kAgent, UpdateInstance),
      route.To("DeleteInstance", Scope::kOperator, DeleteInstance),
      route.To("WatchInstance", Scope::kRead, WatchInstance),
      route.To("WaitInstance", Scope::kRead, WaitInstance),
      route.To("RetryInstance", Scope::kOperator, RetryInstance),

      route.To("GetRun", Scope::kRead, GetRun),
      route.To("ListRuns", Scope::kRead, ListRuns),
      route.To("CancelRun", Scope::kAgent, CancelRun),
      route.To("ResolveStep", Scope::kAgent, ResolveStep),
      route.To("RecoverRun", Scope::kAgent, RecoverRun),

      WithRequest<HealthRequest>("Check", Scope::kNone,
                                 [&health](const std::unique_ptr<HealthRequest>& request,
                                           const RpcPtr& rpc) { health.Check(*request, *rpc); }),
      WithRequest<HealthRequest>("Watch", Scope::kNone,
                                 [&health](const std::unique_ptr<HealthRequest>& request,
                                           const RpcPtr& rpc) { health.Watch(*request, rpc); }),
  };
}

}  // namespace surefoot::server
