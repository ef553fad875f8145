// The client's calls about instances.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cpp/src/objects.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"
#include "surefoot/client.h"

namespace surefoot::client {

absl::StatusOr<v1::Instance> Client::Start(const std::string& role, const std::string& instance,
                                           const State& state, const Objects& objects) const {
  if (instance.empty()) {
    return absl::InvalidArgumentError("give the instance a name, which makes a repeat safe");
  }
  v1::CreateInstanceRequest request;
  request.set_name(instance);
  request.set_role(role);
  request.set_keep_existing(true);
  *request.mutable_state() = state;
  CopyObjects(objects, *request.mutable_objects());
  v1::CreateInstanceResponse response;
  SUREFOOT_CLIENT_TRY(Patient().Call(request, response));
  return std::move(*response.mutable_instance());
}

absl::StatusOr<v1::Instance> Client::Wait(const std::string& instance, absl::Duration timeout,
                                          const std::stop_token& stop) const {
  constexpr absl::Duration kLongestPoll = absl::Seconds(20);  // Proxies cut long silent calls.
  v1::WaitInstanceRequest request;
  request.set_name(instance);
  Client waiter = Patient();
  for (const absl::Duration deadline = Uptime() + timeout;;) {
    waiter.extra_time_ = std::clamp(deadline - Uptime(), absl::Milliseconds(1), kLongestPoll);
    *request.mutable_timeout() = ToMessage(waiter.extra_time_);
    v1::WaitInstanceResponse response;
    SUREFOOT_CLIENT_TRY(waiter.Call(request, response, stop));
    const v1::StatusCode code = response.instance().status().code();
    if (code != v1::STATUS_CODE_READY && code != v1::STATUS_CODE_RUNNING) {
      return std::move(*response.mutable_instance());
    }
    if (Uptime() >= deadline) {
      return absl::DeadlineExceededError(absl::StrCat(
          instance, " is still ", absl::StripPrefix(v1::StatusCode_Name(code), "STATUS_CODE_")));
    }
  }
}

absl::StatusOr<v1::Instance> Client::Get(const std::string& instance) const {
  v1::GetInstanceRequest request;
  request.set_name(instance);
  v1::GetInstanceResponse response;
  SUREFOOT_CLIENT_TRY(Patient().Call(request, response));
  return std::move(*response.mutable_instance());
}

absl::StatusOr<std::vector<v1::Instance>> Client::List(v1::ListInstancesRequest filter,
                                                       size_t limit) const {
  constexpr size_t kLargestPage = 1000;
  std::vector<v1::Instance> found;
  while (found.size() < limit) {
    filter.set_page_size(static_cast<int32_t>(std::min(kLargestPage, limit - found.size())));
    v1::ListInstancesResponse page;
    SUREFOOT_CLIENT_TRY(Patient().Call(filter, page));
    for (v1::Instance& instance : *page.mutable_instances()) found.push_back(std::move(instance));
    if (page.next_page_token().empty()) break;
    filter.set_page_token(page.next_page_token());
  }
  return found;
}

absl::Status Client::Retry(const std::string& instance) const {
  v1::RetryInstanceRequest request;
  request.set_name(instance);
  return Call<v1::RetryInstanceResponse>(request).status();
}

absl::StatusOr<std::vector<std::string>> Client::Retry(v1::ListInstancesRequest filter) const {
  v1::RetryInstanceRequest request;
  *request.mutable_filter() = std::move(filter);
  for (std::vector<std::string> names;;) {
    v1::RetryInstanceResponse page;
    SUREFOOT_CLIENT_TRY(Call(request, page));
    names.insert(names.end(), page.names().begin(), page.names().end());
    if (page.next_page_token().empty()) return names;
    request.mutable_filter()->set_page_token(page.next_page_token());
  }
}

absl::Status Client::Update(const std::string& instance, const State& state, const Objects& objects,
                            const std::vector<std::string>& remove_objects) const {
  v1::UpdateInstanceRequest request;
  request.set_name(instance);
  *request.mutable_state() = state;
  CopyObjects(objects, *request.mutable_objects());
  request.mutable_remove_objects()->Add(remove_objects.begin(), remove_objects.end());
  return Call<v1::UpdateInstanceResponse>(request).status();
}

}  // namespace surefoot::client
