// Lists of instances and runs, and RetryInstance, which can go by such a list.

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "server/instances/status.h"
#include "server/services/paging.h"
#include "server/services/replies.h"
#include "server/services/requests.h"
#include "server/services/services.h"
#include "server/store/doubt_table.h"
#include "server/store/role_table.h"
#include "server/store/run_list.h"
#include "server/store/status_table.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

absl::Status Invalid(absl::string_view message) {
  return Error(v1::ERROR_REASON_INVALID_REQUEST, message);
}

template <typename Request>
absl::StatusOr<TimeSpan> ReadAges(const Request& request, absl::Time now) {
  const absl::Duration least = ReadDuration(request.older_than());
  const absl::Duration most = ReadDuration(request.newer_than());
  if (std::min(least, most) < absl::ZeroDuration()) {
    return Invalid("`older_than` and `newer_than` may not be negative");
  }
  TimeSpan span;
  if (request.has_newer_than()) span.from = std::max(span.from, now - most);
  if (request.has_older_than()) span.to = std::max(absl::UnixEpoch(), now - least);
  return span;
}

absl::Status CheckRoleExists(Database& database, const std::string& role) {
  if (role.empty()) return absl::OkStatus();
  SUREFOOT_ASSIGN_OR_RETURN(const std::optional<std::string> etag, ReadRoleEtag(database, role));
  return etag ? absl::OkStatus() : RoleNotFound(role);
}

// Where a list by status goes on. It also keeps the time of the first page, so that instances whose
// status changes meanwhile cannot make it endless.
struct StatusCursor {
  static absl::StatusOr<StatusCursor> Read(const std::string& text, absl::Time now) {
    if (text.empty()) return StatusCursor{.begun = now};
    const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits(' ', 4));
    int64_t begun = 0;
    int code = 0;
    int64_t since = 0;
    int64_t instance = 0;
    if (parts.size() != 5 || !absl::SimpleAtoi(parts[0], &begun) ||
        !absl::SimpleAtoi(parts[1], &code) || !v1::StatusCode_IsValid(code) ||
        !absl::SimpleAtoi(parts[2], &since) || !absl::SimpleAtoi(parts[3], &instance)) {
      return Invalid("`page_token` did not come from this list");
    }
    return StatusCursor{absl::FromUnixMillis(begun),
                        {static_cast<v1::StatusCode>(code), parts[4], since, InstanceId{instance}}};
  }

  std::string TextAt(const StatusKey& key) const {
    return absl::StrCat(absl::ToUnixMillis(begun), " ", key.code, " ", key.since, " ",
                        static_cast<int64_t>(key.instance), " ", key.role);
  }

  absl::Time begun;
  StatusKey after;
};

absl::StatusOr<std::vector<v1::StatusCode>> ReadCodes(const v1::ListInstancesRequest& request) {
  for (const int code : request.statuses()) {
    if (code == v1::STATUS_CODE_UNSPECIFIED || !v1::StatusCode_IsValid(code)) {
      return Invalid(absl::StrCat("`statuses` has ", code, ", which is no status"));
    }
  }
  std::vector<v1::StatusCode> codes;
  for (int code = v1::STATUS_CODE_READY; code <= v1::StatusCode_MAX; ++code) {
    if (request.statuses().empty() || std::ranges::count(request.statuses(), code) > 0) {
      codes.push_back(static_cast<v1::StatusCode>(code));
    }
  }
  return codes;
}

// Each head with its key in the list. One that has just been deleted has only its key.
using KeyedHeads = std::vector<std::pair<std::string, std::optional<InstanceHead>>>;

absl::StatusOr<KeyedHeads> ReadByName(Database& database, const std::string& role,
                                      const Page& page) {
  SUREFOOT_ASSIGN_OR_RETURN(std::vector<InstanceHead> heads,
                            ListHeads(database, role, page.after(), page.limit()));
  KeyedHeads keyed;
  for (InstanceHead& head : heads) {
    std::string name = head.name;
    keyed.emplace_back(std::move(name), std::move(head));
  }
  return keyed;
}

absl::StatusOr<KeyedHeads> ReadByStatus(Database& database, const v1::ListInstancesRequest& request,
                                        const Page& page, absl::Time now) {
  SUREFOOT_ASSIGN_OR_RETURN(const StatusCursor cursor, StatusCursor::Read(page.after(), now));
  StatusFilter filter = {.role = request.role()};
  SUREFOOT_ASSIGN_OR_RETURN(filter.codes, ReadCodes(request));
  SUREFOOT_ASSIGN_OR_RETURN(filter.since, ReadAges(request, cursor.begun));
  if (!page.after().empty()) filter.since.to = std::min(filter.since.to, cursor.begun);
  SUREFOOT_ASSIGN_OR_RETURN(const std::vector<ListedInstance> listed,
                            ListByStatus(database, filter, cursor.after, page.limit()));
  std::vector<std::string_view> names;
  names.reserve(listed.size());
  for (const ListedInstance& one : listed) names.emplace_back(one.name);
  SUREFOOT_ASSIGN_OR_RETURN(std::vector<InstanceHead> heads, ReadHeads(database, names));
  KeyedHeads keyed;
  auto head = heads.begin();
  for (const ListedInstance& one : listed) {
    keyed.emplace_back(cursor.TextAt(one.key), std::nullopt);
    if (head != heads.end() && head->name == one.name) keyed.back().second = std::move(*head++);
  }
  return keyed;
}

bool Selects(const v1::ListInstancesRequest& request, v1::StatusCode code) {
  return request.statuses().empty() || std::ranges::count(request.statuses(), code) > 0;
}

absl::StatusOr<v1::ListInstancesResponse> ReadInstancePage(Database& database,
                                                           const v1::ListInstancesRequest& request,
                                                           absl::Time now) {
  SUREFOOT_TRY(CheckNameIfGiven(request.role(), "role"));
  SUREFOOT_ASSIGN_OR_RETURN(Page page, Page::Read(request.page_size(), request.page_token()));
  const bool by_status =
      !request.statuses().empty() || request.has_older_than() || request.has_newer_than();
  SUREFOOT_ASSIGN_OR_RETURN(const KeyedHeads keyed,
                            by_status ? ReadByStatus(database, request, page, now)
                                      : ReadByName(database, request.role(), page));
  if (keyed.empty()) SUREFOOT_TRY(CheckRoleExists(database, request.role()));
  v1::ListInstancesResponse response;
  for (const auto& [key, head] : keyed) {
    std::vector<KeptDoubt> doubts;
    if (head && head->has_doubts) {
      SUREFOOT_ASSIGN_OR_RETURN(doubts, ReadDoubts(database, head->id));
    }
    v1::Instance summary;
    if (head) WriteSummary(*head, doubts, head->run_id, now, summary);
    if (!page.Admit(key, summary)) break;
    if (head && Selects(request, summary.status().code())) {
      *response.add_instances() = std::move(summary);
    }
  }
  response.set_next_page_token(page.next_token());
  return response;
}

absl::StatusOr<std::vector<v1::Failure>> ReadFailures(const v1::ListRunsRequest& request) {
  std::vector<v1::Failure> failures;
  for (const int failure : request.failures()) {
    if (failure == v1::FAILURE_UNSPECIFIED || !v1::Failure_IsValid(failure)) {
      return Invalid(absl::StrCat("`failures` has ", failure, ", which is no failure"));
    }
    failures.push_back(static_cast<v1::Failure>(failure));
  }
  if (!request.failed() || !failures.empty()) return failures;
  for (int failure = v1::FAILURE_UNSPECIFIED + 1; failure <= v1::Failure_MAX; ++failure) {
    if (failure != v1::FAILURE_WAITING) failures.push_back(static_cast<v1::Failure>(failure));
  }
  return failures;
}

absl::StatusOr<v1::ListRunsResponse> ReadRunPage(Database& database,
                                                 const v1::ListRunsRequest& request,
                                                 absl::Time now) {
  SUREFOOT_TRY(CheckNameIfGiven(request.instance(), "instance"));
  SUREFOOT_TRY(CheckNameIfGiven(request.role(), "role"));
  SUREFOOT_ASSIGN_OR_RETURN(Page page, Page::Read(request.page_size(), request.page_token()));
  RunFilter filter = {.role = request.role()};
  SUREFOOT_ASSIGN_OR_RETURN(filter.failures, ReadFailures(request));
  SUREFOOT_ASSIGN_OR_RETURN(filter.start, ReadAges(request, now));
  if (!request.instance().empty()) {
    SUREFOOT_ASSIGN_OR_RETURN(const std::optional<InstanceHead> head,
                              ReadHead(database, request.instance()));
    if (!head) return InstanceNotFound(request.instance());
    filter.instance = head->id;
  }
  SUREFOOT_ASSIGN_OR_RETURN(std::vector<v1::Run> runs,
                            ListRunHeaders(database, filter, page.after(), page.limit()));
  if (runs.empty()) SUREFOOT_TRY(CheckRoleExists(database, request.role()));
  v1::ListRunsResponse response;
  for (v1::Run& run : runs) {
    if (!page.Admit(run.id(), run)) break;
    *response.add_runs() = std::move(run);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

// One call of RetryInstance. It answers when the last of its operations lets go of it.
struct Retries {
  ~Retries() {
    std::ranges::sort(*response.mutable_names());
    if (status.ok()) rpc->Send(response);
    rpc->Finish(status);
  }

  RpcPtr rpc;
  std::optional<v1::ListInstancesRequest> filter;
  v1::RetryInstanceResponse response;
  absl::Status status;
};

class Retrying final : public Operation {
 public:
  Retrying(const Runtime& runtime, std::shared_ptr<Retries> call)
      : runtime_(runtime), call_(std::move(call)) {}

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    retried_ = false;
    const std::optional<v1::ListInstancesRequest>& filter = call_->filter;
    if (!view.instance) return InstanceNotFound(view.name);
    const absl::Time now = runtime_.Now();
    const StandingPtr standing = StandingOf(view.instance->head, now);
    if (standing->code == v1::STATUS_CODE_FINISHED) return InstanceFinished(view.name);
    const bool running = !view.instance->head.run_id.empty();
    if (filter && !Selects(*filter, running ? v1::STATUS_CODE_RUNNING : standing->code)) {
      return Decision();
    }
    retried_ = true;
    Edit edit(*view.instance);
    edit.Retry();
    edit.SetStanding(AfterRetry(standing, now));
    return std::move(edit).Finish();
  }

  void Finish(Mailbox& mailbox, const absl::Status& status) override {
    if (status.ok() && retried_) {
      call_->response.add_names(mailbox.view().name);
      Log(LogLevel::kInfo, "instance retried",
          {{"instance", mailbox.view().name}, {"trace_id", call_->rpc->caller().trace_id}});
    }
    // A filter passes over those that are gone, finished or unreadable.
    if (!call_->filter || IsTransient(status)) call_->status.Update(status);
  }

  bool unwanted() const override { return call_->rpc->cancelled(); }

 private:
  const Runtime& runtime_;
  const std::shared_ptr<Retries> call_;
  bool retried_ = false;
};

}  // namespace

void ListInstances(Backend& backend, v1::ListInstancesRequest request, const RpcPtr& rpc) {
  ReplyFromStore(backend, Lane::kBulkRead, rpc,
                 [request = std::move(request), &runtime = backend.runtime](Database& database) {
                   return ReadInstancePage(database, request, runtime.Now());
                 });
}

void ListRuns(Backend& backend, v1::ListRunsRequest request, const RpcPtr& rpc) {
  ReplyFromStore(backend, Lane::kBulkRead, rpc,
                 [request = std::move(request), &runtime = backend.runtime](Database& database) {
                   return ReadRunPage(database, request, runtime.Now());
                 });
}

void RetryInstance(Backend& backend, v1::RetryInstanceRequest request, const RpcPtr& rpc) {
  const auto call = std::make_shared<Retries>();
  call->rpc = rpc;
  if (!request.has_filter()) {
    call->status = CheckName(request.name(), "name");
    if (!call->status.ok()) return;
    return backend.instances.Submit(request.name(),
                                    std::make_unique<Retrying>(backend.runtime, call));
  }
  v1::ListInstancesRequest& filter = call->filter.emplace(std::move(*request.mutable_filter()));
  if (filter.statuses().empty()) filter.add_statuses(v1::STATUS_CODE_STUCK);
  backend.store.Run(
      Lane::kBulkRead,
      [&filter, now = backend.runtime.Now()](Database& database) {
        return ReadInstancePage(database, filter, now);
      },
      [&backend, call](const absl::StatusOr<v1::ListInstancesResponse>& page) {
        call->status = page.status();
        if (!page.ok()) return;
        call->response.set_next_page_token(page->next_page_token());
        for (const v1::Instance& instance : page->instances()) {
          backend.instances.Submit(instance.name(),
                                   std::make_unique<Retrying>(backend.runtime, call));
        }
      });
}

}  // namespace surefoot::server
