// The handlers of the API's methods. Each is called on the loop with the request, and
// sees to it that the RPC gets finished.

#pragma once

#include "server/services/backend.h"
#include "server/services/rpc.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/planner_service.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "surefoot/v1/run_service.pb.h"

namespace surefoot::server {

// plan_service.cc. Think and ExecuteViaHandle go straight to OpenRuns, and Work to WorkStreams.
void PlanFor(Backend& backend, v1::PlanRequest&& request, const RpcPtr& rpc);

// role_service.cc
void PutRole(Backend& backend, v1::PutRoleRequest request, const RpcPtr& rpc);
void ValidateRole(Backend& backend, v1::ValidateRoleRequest request, const RpcPtr& rpc);
void GetRole(Backend& backend, v1::GetRoleRequest request, const RpcPtr& rpc);
void ListRoles(Backend& backend, v1::ListRolesRequest request, const RpcPtr& rpc);
void DeleteRole(Backend& backend, v1::DeleteRoleRequest request, const RpcPtr& rpc);

// instance_service.cc, watch.cc and wait.cc
void CreateInstance(Backend& backend, v1::CreateInstanceRequest request, const RpcPtr& rpc);
void GetInstance(Backend& backend, v1::GetInstanceRequest request, const RpcPtr& rpc);
void UpdateInstance(Backend& backend, v1::UpdateInstanceRequest request, const RpcPtr& rpc);
void DeleteInstance(Backend& backend, v1::DeleteInstanceRequest request, const RpcPtr& rpc);
void WatchInstance(Backend& backend, const v1::WatchInstanceRequest& request, const RpcPtr& rpc);
void WaitInstance(Backend& backend, const v1::WaitInstanceRequest& request, const RpcPtr& rpc);

// list_service.cc
void ListInstances(Backend& backend, v1::ListInstancesRequest request, const RpcPtr& rpc);
void RetryInstance(Backend& backend, v1::RetryInstanceRequest request, const RpcPtr& rpc);
void ListRuns(Backend& backend, v1::ListRunsRequest request, const RpcPtr& rpc);

// run_service.cc and recover_run.cc
void CancelRun(Backend& backend, const v1::CancelRunRequest& request, const RpcPtr& rpc);
void ResolveStep(Backend& backend, v1::ResolveStepRequest request, const RpcPtr& rpc);
void GetRun(Backend& backend, const v1::GetRunRequest& request, const RpcPtr& rpc);
void RecoverRun(Backend& backend, v1::RecoverRunRequest request, const RpcPtr& rpc);

}  // namespace surefoot::server
