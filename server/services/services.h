// The handlers of the API's methods. Each is called on the loop with the request, and
// either returns the answer or sees to it that the RPC gets finished.

#pragma once

#include "server/services/backend.h"
#include "server/services/rpc.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/planner_service.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "surefoot/v1/run_service.pb.h"

namespace surefoot::server {

// plan_service.cc. Think and ExecuteViaHandle go straight to OpenRuns.
void PlanFor(Backend& backend, v1::PlanRequest request, const RpcPtr& rpc);

// role_service.cc
void PutRole(Backend& backend, v1::PutRoleRequest request, const RpcPtr& rpc);
void ValidateRole(Backend& backend, v1::ValidateRoleRequest request, const RpcPtr& rpc);
absl::StatusOr<v1::GetRoleResponse> GetRole(Backend& backend, const v1::GetRoleRequest& request);
absl::StatusOr<v1::ListRolesResponse> ListRoles(Backend& backend,
                                                const v1::ListRolesRequest& request);
absl::StatusOr<v1::DeleteRoleResponse> DeleteRole(Backend& backend,
                                                  const v1::DeleteRoleRequest& request);

// instance_service.cc and watch.cc
void CreateInstance(Backend& backend, v1::CreateInstanceRequest request, const RpcPtr& rpc);
void GetInstance(Backend& backend, const v1::GetInstanceRequest& request, const RpcPtr& rpc);
void UpdateInstance(Backend& backend, v1::UpdateInstanceRequest request, const RpcPtr& rpc);
void DeleteInstance(Backend& backend, const v1::DeleteInstanceRequest& request, const RpcPtr& rpc);
void WatchInstance(Backend& backend, const v1::WatchInstanceRequest& request, const RpcPtr& rpc);
absl::StatusOr<v1::ListInstancesResponse> ListInstances(Backend& backend,
                                                        const v1::ListInstancesRequest& request);

// run_service.cc
void CancelRun(Backend& backend, const v1::CancelRunRequest& request, const RpcPtr& rpc);
void ResolveStep(Backend& backend, v1::ResolveStepRequest request, const RpcPtr& rpc);
absl::StatusOr<v1::GetRunResponse> GetRun(Backend& backend, const v1::GetRunRequest& request);
absl::StatusOr<v1::ListRunsResponse> ListRuns(Backend& backend, const v1::ListRunsRequest& request);

}  // namespace surefoot::server
