// The subcommands that go by instances' statuses.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/remote/commands.h"
#include "client/cli/remote/fetch.h"
#include "client/cli/remote/results.h"
#include "client/cli/terminal/status_view.h"
#include "client/cli/terminal/table.h"
#include "client/cli/terminal/words.h"
#include "planner/base/times.h"
#include "planner/expressions/text.h"

namespace surefoot::cli {
namespace {

v1::ListInstancesRequest FilterOf(const Invocation& invocation) {
  v1::ListInstancesRequest request;
  request.set_role(invocation.role);
  request.set_page_size(1000);
  for (const v1::StatusCode status : invocation.list.statuses) request.add_statuses(status);
  invocation.list.WriteAges(request);
  return request;
}

}  // namespace

Outcome ListInstances(const Invocation& invocation, const Client& client) {
  const auto list = FetchAllPages<v1::ListInstancesResponse>(client, FilterOf(invocation));
  SUREFOOT_TRY(list.status());
  Table table({"INSTANCE", "ROLE", "STATUS", "SINCE", "WHY"});
  for (const v1::Instance& instance : list->instances()) {
    table.Row({{instance.name(), Style::kBold},
               instance.role(),
               StatusSpan(instance.status()),
               TimeText(ReadTime(instance.status().since())),
               Abridged(instance.status().reason())});
  }
  return PrintList(invocation, *list, table,
                   invocation.list.empty() ? "There are no instances." : "No instance matches.");
}

Outcome RetryInstances(const Invocation& invocation, const Client& client) {
  const bool filtered = !invocation.role.empty() || !invocation.list.empty();
  if (filtered == !invocation.name.empty()) {
    return absl::InvalidArgumentError(
        "give either an instance's name or a filter, such as --status stuck or --role NAME");
  }
  v1::RetryInstanceRequest request;
  if (filtered) {
    *request.mutable_filter() = FilterOf(invocation);
  } else {
    request.set_name(invocation.name);
  }
  v1::RetryInstanceResponse all;
  for (bool more = true; more;) {
    SUREFOOT_ASSIGN_OR_RETURN(const auto page, client.Call<v1::RetryInstanceResponse>(request));
    all.mutable_names()->MergeFrom(page.names());
    more = !page.next_page_token().empty();
    if (more) request.mutable_filter()->set_page_token(page.next_page_token());
  }
  return Confirm(invocation, all,
                 filtered ? "Retried " + Count(all.names_size(), "instance")
                          : "Retried the instance " + invocation.name);
}

Outcome WaitForInstance(const Invocation& invocation, const Client& client) {
  const bool limited = invocation.wait_limit > absl::ZeroDuration();
  const absl::Time deadline =
      limited ? absl::Now() + invocation.wait_limit : absl::InfiniteFuture();
  v1::WaitInstanceRequest request;
  request.set_name(invocation.name);
  v1::WaitInstanceResponse response;
  v1::StatusCode code = v1::STATUS_CODE_READY;
  do {
    WriteDuration(
        std::min({deadline - absl::Now(), invocation.server.timeout / 2, absl::Seconds(30)}),
        *request.mutable_timeout());
    SUREFOOT_TRY(client.Call(request, response));
    code = response.instance().status().code();
  } while ((code == v1::STATUS_CODE_READY || code == v1::STATUS_CODE_RUNNING) &&
           absl::Now() < deadline);

  const v1::InstanceStatus& status = response.instance().status();
  if (invocation.json) {
    Out().Json(response.instance());
  } else {
    Out().Line({invocation.name + " is ", StatusSpan(status), ": " + status.reason()});
  }
  const bool fine = code == v1::STATUS_CODE_DONE || code == v1::STATUS_CODE_FINISHED;
  return fine ? Exit::kFine : Exit::kUnmet;
}

}  // namespace surefoot::cli
