#include "server/services/dry_run.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "server/instances/role_fit.h"
#include "server/instances/status.h"

namespace surefoot::server {
namespace {

constexpr int64_t kInstancesInPortion = 128;
constexpr size_t kBytesInPortion = 256 << 10;
constexpr size_t kBytesLikeOneValue = 64;
constexpr int kMaxExamples = 20;

// Its steps run one after another: reading on the store's thread, and checking on a worker.
class DryRun : public std::enable_shared_from_this<DryRun> {
 public:
  DryRun(Backend& backend, RoleReplacement replacement, RpcPtr rpc)
      : backend_(backend), replacement_(std::move(replacement)), rpc_(std::move(rpc)) {}

  void CheckWhatWasRead() {
    backend_.offload.Run(
        Weight::kHeavy, [this] { return Check(); },
        [self = shared_from_this()](Progress progress) {
          if (progress == Progress::kSome) self->ReadMore();
        });
  }

 private:
  void ReadMore() {
    backend_.store.Run(
        Lane::kBulkRead, [this](Database& database) { return Read(database); },
        [self = shared_from_this()](const absl::Status& status) {
          if (!status.ok()) return self->rpc_->Finish(status);
          self->CheckWhatWasRead();
        });
  }

  absl::Status Read(Database& database) {
    SUREFOOT_ASSIGN_OR_RETURN(
        std::vector<InstanceHead> heads,
        ListHeads(database, replacement_.checked->role->name, last_read_, kInstancesInPortion));
    read_all_ = heads.empty();
    size_t bytes = 0;
    for (const InstanceHead& head : heads) {
      if (bytes > kBytesInPortion) break;
      InstanceRows rows = {.head = head};
      if (fit_->narrows()) {
        absl::StatusOr<std::optional<InstanceRows>> whole = ReadInstance(database, head, nullptr);
        if (!absl::IsAborted(whole.status())) SUREFOOT_TRY(whole.status());
        if (whole.ok() && *whole) rows = **std::move(whole);
      } else {
        SUREFOOT_ASSIGN_OR_RETURN(rows.definition, ReadDefinition(database, head));
      }
      bytes += head.definition_bytes + kBytesLikeOneValue * rows.values.size();
      last_read_ = head.name;
      read_.push_back(std::move(rows));
    }
    return absl::OkStatus();
  }

  Progress Check() {
    if (!fit_) fit_.emplace(replacement_.current, replacement_.checked, replacement_.discard_state);
    for (const InstanceRows& rows : std::exchange(read_, {})) Count(rows);
    if (!read_all_ && !rpc_->cancelled()) return Progress::kSome;
    v1::PutRoleResponse response;
    *response.mutable_stored()->mutable_role() = replacement_.checked->stored.role();
    response.mutable_stored()->set_version(replacement_.version + 1);
    *response.mutable_impact() = impact_;
    rpc_->Send(response);
    rpc_->Finish(absl::OkStatus());
    return Progress::kAll;
  }

  void Count(const InstanceRows& rows) {
    const InstanceHead& head = rows.head;
    impact_.set_instances(impact_.instances() + 1);
    const StandingPtr standing = StandingOf(head, backend_.runtime.Now());
    if (!head.run_id.empty()) {
      impact_.set_running(impact_.running() + 1);
    } else if (AfterChange(standing, kNewRoleReason, standing->since) != standing) {
      impact_.set_woken(impact_.woken() + 1);
    }

    absl::StatusOr<std::vector<std::string>> placeless = fit_->Check(rows);
    if (const absl::Status any = fit_->CheckAny(head.name); !any.ok()) placeless = any;
    if (!placeless.ok()) {
      impact_.set_incompatible(impact_.incompatible() + 1);
      AddExample(placeless.status().message());
    } else if (!placeless->empty()) {
      impact_.set_losing_state(impact_.losing_state() + 1);
      const size_t others = placeless->size() - 1;
      AddExample(absl::StrCat(Quoted(head.name), " would lose ", Quoted(placeless->front()),
                              others > 0 ? absl::StrCat(" and ", others, " more") : ""));
    }
  }

  void AddExample(absl::string_view text) {
    if (impact_.examples_size() < kMaxExamples) impact_.add_examples(std::string(text));
  }

  Backend& backend_;
  const RoleReplacement replacement_;
  const RpcPtr rpc_;
  std::optional<RoleFit> fit_;

  std::string last_read_;
  bool read_all_ = false;
  std::vector<InstanceRows> read_;
  v1::RoleImpact impact_;
};

}  // namespace

void AnswerDryRun(Backend& backend, RoleReplacement replacement, RpcPtr rpc) {
  std::make_shared<DryRun>(backend, std::move(replacement), std::move(rpc))->CheckWhatWasRead();
}

}  // namespace surefoot::server
