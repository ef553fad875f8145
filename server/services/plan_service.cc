#include <memory>
#include <utility>

#include "planner/base/error.h"
#include "planner/semantics/messages.h"
#include "server/services/requests.h"
#include "server/services/role_source.h"
#include "server/services/services.h"

namespace surefoot::server {
namespace {

void SendPlan(Rpc& rpc, absl::StatusOr<Itinerary> itinerary) {
  if (!itinerary.ok()) return rpc.Finish(itinerary.status());
  v1::PlanResponse response;
  for (v1::Step& step : *itinerary->plan.mutable_steps()) {
    *response.mutable_step() = std::move(step);
    rpc.Send(response);
  }
  itinerary->plan.clear_steps();
  *response.mutable_summary() = std::move(itinerary->plan);
  rpc.Send(response);
  rpc.Finish(absl::OkStatus());
}

// Lays the request's what-ifs over `subject`, which need not be stored, and starts the search.
// For any thread.
absl::Status PlanFrom(Searches& searches, const Instance& subject, const v1::PlanRequest& request,
                      const RpcPtr& rpc) {
  absl::StatusOr<std::optional<Instance>> extended = subject.WithObjects(request.objects());
  SUREFOOT_TRY(extended.status());
  const Instance& instance = extended->has_value() ? **extended : subject;
  const absl::StatusOr<Changes> what_if = ReadReport(request.state(), instance.world());
  SUREFOOT_TRY(WithReason(v1::ERROR_REASON_INVALID_REPORT, what_if.status()));
  absl::StatusOr<PlanOrder> order =
      ReadPlanOrder(request.options(), instance.world(), instance.goals);
  SUREFOOT_TRY(order.status());

  Search search{
      .role = request.has_role() ? nullptr : instance.role,
      .state = instance.state,
      .order = *std::move(order),
      .held_bytes = instance.state.bytes(),
      .unwanted = [&call = *rpc] { return call.cancelled(); },
      .done = [rpc](absl::StatusOr<Itinerary> found) { SendPlan(*rpc, std::move(found)); }};
  search.state.Apply(*what_if);
  searches.Submit(std::move(search));
  return absl::OkStatus();
}

// Runs `start` on a worker, and answers its error.
template <typename Start>
absl::Status StartOnWorker(Searches& searches, size_t input_bytes, const RpcPtr& rpc, Start start) {
  return searches.Offload(input_bytes, [rpc, start = std::move(start)] {
    const absl::Status status = rpc->cancelled() ? absl::CancelledError() : start();
    if (!status.ok()) rpc->Finish(status);
  });
}

// For the loop, which leaves objects and goals for a worker to check.
absl::Status PlanFromStored(Searches& searches, const Instance& subject,
                            const v1::PlanRequest& request, const RpcPtr& rpc) {
  if (request.objects().empty() && request.options().goals().empty()) {
    return PlanFrom(searches, subject, request, rpc);
  }
  return StartOnWorker(
      searches, request.ByteSizeLong() + subject.bytes / 4, rpc,
      [&searches, subject, request, rpc] { return PlanFrom(searches, subject, request, rpc); });
}

absl::StatusOr<Instance> FreshInstance(absl::StatusOr<std::shared_ptr<const RoleVersion>> role) {
  SUREFOOT_TRY(role.status());
  return Instance::Create({}, *std::move(role), {});
}

class InstancePlanner final : public Operation {
 public:
  InstancePlanner(Searches& searches, v1::PlanRequest&& request, RpcPtr rpc)
      : searches_(searches), request_(std::move(request)), rpc_(std::move(rpc)) {}

  absl::Status Decide(Resident& resident, std::optional<InstanceWrite>& /*write*/) override {
    if (!resident.instance) return InstanceNotFound(resident.name);
    return PlanFromStored(searches_, *resident.instance, request_, rpc_);
  }

  void Finish(Resident& /*resident*/, const absl::Status& status) override {
    if (!status.ok()) rpc_->Finish(status);
  }

 private:
  Searches& searches_;
  v1::PlanRequest request_;
  RpcPtr rpc_;
};

absl::Status StartPlanning(Backend& backend, v1::PlanRequest&& request, const RpcPtr& rpc) {
  switch (request.subject_case()) {
    case v1::PlanRequest::kInstance: {
      const std::string name = request.instance();
      SUREFOOT_TRY(CheckName(name, "instance"));
      backend.instances.Submit(
          name, std::make_unique<InstancePlanner>(backend.searches, std::move(request), rpc));
      return absl::OkStatus();
    }
    case v1::PlanRequest::kRoleName: {
      SUREFOOT_TRY(CheckName(request.role_name(), "role_name"));
      const absl::StatusOr<Instance> fresh =
          FreshInstance(backend.roles.Current(request.role_name()));
      return fresh.ok() ? PlanFromStored(backend.searches, *fresh, request, rpc) : fresh.status();
    }
    case v1::PlanRequest::kRole: {
      const size_t bytes = request.ByteSizeLong();
      return StartOnWorker(
          backend.searches, bytes, rpc, [&backend, request = std::move(request), rpc] {
            const absl::StatusOr<Instance> fresh = FreshInstance(CheckDefinition(request.role()));
            return fresh.ok() ? PlanFrom(backend.searches, *fresh, request, rpc) : fresh.status();
          });
    }
    default:
      return Error(v1::ERROR_REASON_INVALID_REQUEST,
                   "say what to plan for: `instance`, `role_name` or `role`");
  }
}

}  // namespace

void PlanFor(Backend& backend, v1::PlanRequest request, const RpcPtr& rpc) {
  const absl::Status status = StartPlanning(backend, std::move(request), rpc);
  if (!status.ok()) rpc->Finish(status);
}

}  // namespace surefoot::server
