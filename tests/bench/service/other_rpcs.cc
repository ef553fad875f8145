// Every other RPC, one call at a time, at a small size and a large one.

#include "google/protobuf/empty.pb.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "surefoot/v1/run_service.pb.h"
#include "tests/bench/service/callers.h"
#include "tests/bench/service/target.h"

namespace surefoot::bench {
namespace {

class RpcTimer {
 public:
  RpcTimer(Target& target, int size)
      : target_(target), size_(size), role_(absl::StrCat("Sized", size)), instance_(role_ + "-0") {}

  void TimeRoles() {
    const std::string yaml = StagesRole(role_, size_);
    Time<v1::ValidateRoleRequest>("RoleService/ValidateRole", [&](auto& request, int) {
      request.mutable_source()->set_text(yaml);
    });
    const int spares = Time<v1::PutRoleRequest>("RoleService/PutRole", [&](auto& request, int i) {
      request.mutable_source()->set_text(StagesRole(absl::StrCat(role_, "_", i), size_));
    });
    target_.PutRole(yaml);
    Time<v1::GetRoleRequest>("RoleService/GetRole",
                             [&](auto& request, int) { request.set_name(role_); });
    Time<v1::ListRolesRequest>("RoleService/ListRoles",
                               [&](auto& request, int) { request.set_page_size(size_); });
    Time<v1::DeleteRoleRequest>(
        "RoleService/DeleteRole",
        [&](auto& request, int i) { request.set_name(absl::StrCat(role_, "_", i)); }, spares);
  }

  void TimeInstances() {
    const auto report = [&](auto& request, int value) {
      for (int i = 1; i < size_; ++i)
        (*request.mutable_state())[absl::StrCat("other", i)].set_int_value(-value);
    };
    const int spares = Time<v1::CreateInstanceRequest>(
        "InstanceService/CreateInstance", [&](auto& request, int i) {
          request.set_name(absl::StrCat(role_, "-spare", i));
          request.set_role(role_);
          report(request, i);
        });
    target_.CreateInstances(role_, 0, std::min(size_, 1'000));
    Time<v1::UpdateInstanceRequest>("InstanceService/UpdateInstance", [&](auto& request, int i) {
      request.set_name(instance_);
      report(request, i);
    });
    Time<v1::GetInstanceRequest>("InstanceService/GetInstance",
                                 [&](auto& request, int) { request.set_name(instance_); });
    // No instance is in memory straight after its creation.
    Time<v1::PlanRequest>(
        "PlannerService/Plan",
        [&](auto& request, int i) { request.set_instance(absl::StrCat(role_, "-spare", i)); },
        spares, " from the store");
    Time<v1::PlanRequest>("PlannerService/Plan",
                          [&](auto& request, int) { request.set_instance(instance_); });
    Time<v1::ListInstancesRequest>("InstanceService/ListInstances",
                                   [&](auto& request, int) { request.set_page_size(size_); });
    Time<v1::DeleteInstanceRequest>(
        "InstanceService/DeleteInstance",
        [&](auto& request, int i) { request.set_name(absl::StrCat(role_, "-spare", i)); }, spares);
  }

  void TimeRuns() {
    target_.RunSteps("Think", role_, 10, absl::Seconds(1));
    Time<v1::ListRunsRequest>("RunService/ListRuns",
                              [&](auto& request, int) { request.set_page_size(size_); });
    const Load newest = Requests<v1::ListRunsRequest, v1::ListRunsResponse>(
        "RunService/ListRuns", 1, absl::ZeroDuration(), [](auto&) { return true; });
    Drive(target_.channels(), newest);
    const std::string id =
        static_cast<v1::ListRunsResponse&>(newest.callers[0]->response()).runs(0).id();
    Time<v1::GetRunRequest>("RunService/GetRun",
                            [&](auto& request, int) { request.set_run_id(id); });
    Time<v1::CancelRunRequest>("RunService/CancelRun",
                               [&](auto& request, int) { request.set_run_id(id); });
    Time<v1::ResolveStepRequest>("RunService/ResolveStep", [&](auto& request, int) {
      request.set_run_id(id);
      request.set_step(1);
      request.set_resolution(v1::RESOLUTION_EXECUTED);
    });
  }

 private:
  // `fill` gets the request and the call's number. Returns the number of calls made.
  template <typename Request>
  int Time(const std::string& method, const std::function<void(Request&, int)>& fill,
           int most = INT_MAX, const char* remark = "") {
    int calls = 0;
    // Responses are not parsed, so that the times are the server's.
    const Cost cost = target_.Measure(Requests<Request, google::protobuf::Empty>(
        method, 1, absl::Milliseconds(400), [&](Request& request) {
          if (calls == most) return false;
          fill(request, calls++);
          return true;
        }));
    PrintCost(absl::StrCat(method.substr(method.find('/') + 1), remark, ", size ", size_), cost);
    return calls;
  }

  Target& target_;
  const int size_;
  const std::string role_;
  const std::string instance_;
};

}  // namespace

// The size is the number of variables, and the page size of a list.
void MeasureOtherRpcs(const Settings& settings) {
  Target target(settings);
  for (const int size : {10, 10'000}) {
    RpcTimer timer(target, size);
    timer.TimeRoles();
    timer.TimeInstances();
    timer.TimeRuns();
  }
}

}  // namespace surefoot::bench
