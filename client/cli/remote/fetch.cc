#include "client/cli/remote/fetch.h"

#include <utility>

namespace surefoot::cli {

absl::StatusOr<v1::StoredRole> FetchRole(const Client& client, const std::string& name,
                                         int64_t version) {
  v1::GetRoleRequest request;
  request.set_name(name);
  request.set_version(version);
  v1::GetRoleResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return std::move(*response.mutable_stored());
}

absl::StatusOr<v1::Instance> FetchInstance(const Client& client, const std::string& name) {
  v1::GetInstanceRequest request;
  request.set_name(name);
  v1::GetInstanceResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return std::move(*response.mutable_instance());
}

absl::StatusOr<v1::Run> FetchRun(const Client& client, const std::string& id) {
  v1::GetRunRequest request;
  request.set_run_id(id);
  v1::GetRunResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return std::move(*response.mutable_run());
}

}  // namespace surefoot::cli
