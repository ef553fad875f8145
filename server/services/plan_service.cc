#include <memory>
#include <utility>

#include "planner/base/error.h"
#include "planner/runs/attempts.h"
#include "planner/runs/late_reports.h"
#include "planner/runs/remembering.h"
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

// A Plan call, from its request to its search. The request may be large, so it is not copied.
struct PlanCall {
  v1::PlanRequest request;
  RpcPtr rpc;
  absl::Time asked;
};
using PlanCallPtr = std::unique_ptr<const PlanCall>;

// Lays the request's what-ifs over `subject`, which need not be stored, and starts the search.
// For any thread.
absl::Status PlanFrom(Searches& searches, const Instance& subject, const PlanCall& call) {
  const v1::PlanRequest& request = call.request;
  State state = subject.state;
  std::shared_ptr<const std::vector<Goal>> goals = subject.goals;
  size_t world_bytes = 0;
  if (!request.objects().empty()) {
    SUREFOOT_ASSIGN_OR_RETURN(const std::shared_ptr<const World> world,
                              WorldWith(request.objects(), subject.world()));
    state.MoveTo(world);
    world_bytes = world->bytes();
    if (goals) {
      SUREFOOT_ASSIGN_OR_RETURN(goals, ReadOwnGoals(*subject.definition, *world));
    }
  }
  const World& asked = state.world();
  const bool may_see_removed = subject.head.last_removal > 0 && !request.sensors().empty();
  absl::StatusOr<Changes> read =
      may_see_removed ? ReadReport(WithoutAbsentReadings(FindSensors(request.sensors(), asked),
                                                         request.state(), asked),
                                   asked)
                      : ReadReport(request.state(), asked);
  SUREFOOT_ASSIGN_OR_RETURN(const Changes what_if,
                            WithReason(v1::ERROR_REASON_INVALID_REPORT, std::move(read)));
  SUREFOOT_ASSIGN_OR_RETURN(PlanOrder order,
                            ReadPlanOrder(request.options(), state.world(), std::move(goals)));
  state.Apply(what_if);
  Memory memory = subject.memory;
  ExpireAttempts(call.asked, memory);
  Reconcile(state, GoalsOf(order.query, state.world()), memory);
  Recall(memory, state, call.asked, order.query);

  size_t held_bytes = state.BytesApartFrom(subject.state) + world_bytes;
  if (request.has_role()) held_bytes += subject.role->bytes;
  if (order.query.goals && order.query.goals != subject.goals) {
    held_bytes += HeapBytes(*order.query.goals);
  }
  call.rpc->ReleaseRequest();  // From here on, `held_bytes` counts what is left of it.
  searches.Submit(
      {.role = request.has_role() ? nullptr : subject.role,
       .state = std::move(state),
       .order = std::move(order),
       .sole_user = subject.sole_user(),
       .held_bytes = held_bytes,
       .asked = call.asked,
       .unwanted = [&rpc = *call.rpc] { return rpc.cancelled(); },
       .done = [rpc = call.rpc](
                   absl::StatusOr<Itinerary> found) { SendPlan(*rpc, std::move(found)); }});
  return absl::OkStatus();
}

absl::StatusOr<InstancePtr> FreshInstance(absl::StatusOr<RolePtr> found) {
  SUREFOOT_ASSIGN_OR_RETURN(RolePtr role, std::move(found));
  SUREFOOT_ASSIGN_OR_RETURN(Instance fresh, Instance::Create({}, std::move(role), {}));
  return std::make_shared<const Instance>(std::move(fresh));
}

// Has a worker get the subject, and plan from it.
template <typename GetSubject>
void PlanOnWorker(Searches& searches, size_t input_bytes, PlanCallPtr call,
                  const GetSubject& get_subject) {
  const RpcPtr rpc = call->rpc;
  const absl::Status queued =
      searches.Offload(input_bytes, [&searches, call = std::move(call), get_subject] {
        if (call->rpc->cancelled()) return;
        const absl::StatusOr<InstancePtr> subject = get_subject(call->request);
        const absl::Status status =
            subject.ok() ? PlanFrom(searches, **subject, *call) : subject.status();
        if (!status.ok()) call->rpc->Finish(status);
      });
  if (!queued.ok()) rpc->Finish(queued);
}

// Counting a large request's bytes would itself hold up the loop.
size_t BytesToCheck(const v1::PlanRequest& request) {
  const size_t items = request.state().size() + CountObjects(request.objects());
  return items > kLightValues ? SIZE_MAX : request.ByteSizeLong();
}

// For the loop, which leaves objects, goals and many what-ifs for a worker to check.
void PlanFromStored(Searches& searches, const absl::StatusOr<InstancePtr>& subject,
                    PlanCallPtr call) {
  if (!subject.ok()) return call->rpc->Finish(subject.status());
  const v1::PlanRequest& request = call->request;
  const bool heavy_subject = (*subject)->weight() == Weight::kHeavy;
  if (request.objects().empty() && request.options().goals().empty() &&
      request.state().size() <= (heavy_subject ? kLightPages : kLightValues)) {
    const absl::Status status = PlanFrom(searches, **subject, *call);
    if (!status.ok()) call->rpc->Finish(status);
    return;
  }
  const size_t bytes = heavy_subject ? SIZE_MAX : BytesToCheck(request);
  PlanOnWorker(searches, bytes, std::move(call),
               [subject](const v1::PlanRequest&) { return subject; });
}

void PlanForInstance(Backend& backend, PlanCallPtr call) {
  const std::string name = call->request.instance();
  if (const absl::Status named = CheckName(name, "instance"); !named.ok()) {
    return call->rpc->Finish(named);
  }
  backend.instances.Get(
      name, [&backend, call = std::move(call)](const absl::StatusOr<InstancePtr>& found) mutable {
        PlanFromStored(backend.searches, found, std::move(call));
      });
}

void PlanForStoredRole(Backend& backend, PlanCallPtr call) {
  const std::string name = call->request.role_name();
  if (const absl::Status named = CheckName(name, "role_name"); !named.ok()) {
    return call->rpc->Finish(named);
  }
  backend.roles.Load(
      name, [&backend, call = std::move(call)](absl::StatusOr<RolePtr> role) mutable {
        PlanFromStored(backend.searches, FreshInstance(std::move(role)), std::move(call));
      });
}

void PlanForGivenRole(Backend& backend, PlanCallPtr call) {
  const size_t bytes = BytesToCheck(call->request);
  PlanOnWorker(backend.searches, bytes, std::move(call), [](const v1::PlanRequest& request) {
    return FreshInstance(CheckDefinition(request.role()));
  });
}

}  // namespace

void PlanFor(Backend& backend, v1::PlanRequest&& request, const RpcPtr& rpc) {
  PlanCallPtr call(new PlanCall{std::move(request), rpc, backend.runtime.Now()});
  switch (call->request.subject_case()) {
    case v1::PlanRequest::kInstance:
      return PlanForInstance(backend, std::move(call));
    case v1::PlanRequest::kRoleName:
      return PlanForStoredRole(backend, std::move(call));
    case v1::PlanRequest::kRole:
      return PlanForGivenRole(backend, std::move(call));
    case v1::PlanRequest::SUBJECT_NOT_SET:
      return rpc->Finish(Error(v1::ERROR_REASON_INVALID_REQUEST,
                               "say what to plan for: `instance`, `role_name` or `role`"));
  }
}

}  // namespace surefoot::server
