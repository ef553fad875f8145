// RecoverRun: puts right what a run that ended abruptly has left, from what its agent knows.

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/runs/doubts.h"
#include "planner/runs/late_reports.h"
#include "planner/runs/stopping.h"
#include "server/instances/recovery.h"
#include "server/instances/status.h"
#include "server/services/requests.h"
#include "server/services/services.h"
#include "server/store/run_list.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

constexpr int kMaxResults = 64;
// A run whose Start got no answer is looked for among so many of its instance's newest.
constexpr int64_t kRunsToSearch = 32;

absl::Status CheckRequest(const v1::RecoverRunRequest& request) {
  SUREFOOT_TRY(CheckName(request.instance(), "instance"));
  SUREFOOT_TRY(CheckNameIfGiven(request.run_id(), "run_id"));
  SUREFOOT_TRY(CheckNameIfGiven(request.attempt_id(), "attempt_id"));
  if (request.results_size() > kMaxResults) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                 absl::StrCat("`results` may have ", kMaxResults, " results"));
  }
  for (const v1::ActionResult& result : request.results()) {
    SUREFOOT_TRY(CheckOutcome(result.outcome()));
    if (result.step() < 1 || result.step() > request.last_step_begun()) {
      return Error(v1::ERROR_REASON_INVALID_REQUEST,
                   absl::StrCat("there is a result for step ", result.step(),
                                ", but `last_step_begun` is ", request.last_step_begun()));
    }
  }
  return absl::OkStatus();
}

absl::Status LostByAgent() {
  return Error(v1::ERROR_REASON_RUN_INTERRUPTED, "the agent lost the run's stream");
}

// Requires an outcome that is known.
v1::Resolution ResolutionOf(v1::Outcome outcome) {
  if (outcome == v1::OUTCOME_STOPPED) return v1::RESOLUTION_STOPPED;
  return outcome == v1::OUTCOME_SUCCEEDED ? v1::RESOLUTION_EXECUTED : v1::RESOLUTION_FAILED;
}

bool Agrees(v1::StepStatus status, const v1::ActionResult& result) {
  if (result.outcome() == v1::OUTCOME_FAILED) return status == v1::STEP_STATUS_ACTION_FAILED;
  // Whether a body that knew of its stop was done is for the service to say.
  const bool knew = result.outcome() == v1::OUTCOME_STOPPED || result.may_have_stopped();
  return status == v1::STEP_STATUS_EXECUTED || (status == v1::STEP_STATUS_STOPPED && knew);
}

// A report that cannot be read will be refused whatever this says.
bool HasStoppedShort(const v1::Doubt& doubt, const StateMap& report, const State& state) {
  const absl::StatusOr<Changes> read = ReadAgentReport(report, state.world());
  if (!read.ok() || !TryFindCall(doubt, state.world())) return false;
  return ShowsWorkLeft(RebuildDispatch(doubt, 0, state), *read, state);
}

// Whether the instance has just `value` under that name.
bool Has(const Instance& instance, const std::string& name, const v1::Value& value) {
  StateMap one;
  one[name] = value;
  const absl::StatusOr<Changes> read = ReadReport(one, instance.world());
  return read.ok() && instance.state.Get(read->front().slot) == read->front().value;
}

// What the passes of one call share.
struct Recovery {
  Recovery(Backend& backend, v1::RecoverRunRequest request, RpcPtr rpc)
      : backend(backend), request(std::move(request)), rpc(std::move(rpc)) {}

  Backend& backend;
  const v1::RecoverRunRequest request;
  const RpcPtr rpc;
  std::set<int> delivered;  // The steps whose results this call has stored.
};

// Makes one write, and has another pass follow it. The last finds nothing left to do but to hold
// or fence, and answers.
class RecoveryPass final : public Operation {
 public:
  explicit RecoveryPass(std::shared_ptr<Recovery> call)
      : call_(std::move(call)),
        backend_(call_->backend),
        request_(call_->request),
        ending_(backend_.context) {}

  static void Submit(const std::shared_ptr<Recovery>& call) {
    call->backend.instances.Submit(call->request.instance(), std::make_unique<RecoveryPass>(call));
  }

  void Prepare(const InstanceView& view, Done done) override {
    if (!view.instance) return done(InstanceNotFound(view.name));
    backend_.store.Run(
        Lane::kRead, [this, &view](Database& database) { return Read(database, *view.instance); },
        [this, &view, done = std::move(done)](const absl::Status& status) mutable {
          if (!status.ok() || !IsLiveElsewhere(view)) return done(status);
          ending_.Prepare(*view.instance, std::move(done));
        });
  }

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    const Instance& instance = *view.instance;
    delivering_.reset();
    last_ = false;
    if (IsLiveElsewhere(view)) return ending_.Decide(instance, LostByAgent());
    if (IsLiveHere(view)) return Decision();
    for (const KeptDoubt& kept : instance.doubts()) {
      if (!IsOpen(kept)) continue;
      const std::optional<v1::ResolveStepRequest> answer = AnswerTo(kept.doubt, instance);
      const auto row = rows_.find(kept.doubt.step());
      if (answer && row != rows_.end() && row->second.status() == v1::STEP_STATUS_IN_DOUBT) {
        delivering_ = kept.doubt.step();
        return Resolve(instance, *answer, row->second);
      }
    }
    last_ = true;
    weight_ = std::max(decision_weight(view), instance.weight());
    return HoldOrFence(instance);
  }

  void Answer(const InstanceView& view) override {
    if (!last_) return;
    const Instance& instance = *view.instance;
    v1::RecoverRunResponse response;
    WriteInstance(instance, instance.head.run_id, backend_.runtime.Now(),
                  *response.mutable_instance());
    std::set<std::string> unreported;
    AddUnreported(instance, request_.report(), FateOfReport(), unreported);
    for (const v1::ActionResult& result : request_.results()) {
      AddUnreported(instance, result.state(), FateOf(result), unreported);
    }
    response.mutable_unreported()->Add(unreported.begin(), unreported.end());
    call_->rpc->Send(response);
  }

  void Finish(Mailbox& mailbox, const absl::Status& status) override {
    if (!status.ok() || last_) return call_->rpc->Finish(status);
    if (delivering_) call_->delivered.insert(*delivering_);
    if (IsLiveHere(mailbox.view())) {
      if (const auto live = backend_.runs.Find(run_id_)) live->Interrupt(LostByAgent());
    }
    Submit(call_);
  }

  Weight decision_weight(const InstanceView& view) const override {
    size_t values = request_.report().size();
    for (const v1::ActionResult& result : request_.results()) values += result.state().size();
    for (const KeptDoubt& kept : view.instance->doubts()) values += kept.doubt.predicted().size();
    return HeavyIf(values > kLightValues || IsLiveElsewhere(view));
  }
  Weight answer_weight() const override { return weight_; }
  bool unwanted() const override { return call_->rpc->cancelled(); }

 private:
  enum class Fate : uint8_t { kStored, kLost, kUnknown };

  absl::Status Read(Database& database, const Instance& instance) {
    run_id_.clear();
    rows_.clear();
    if (!request_.run_id().empty()) {
      SUREFOOT_ASSIGN_OR_RETURN(const auto run, ReadRunHeader(database, request_.run_id()));
      if (run && run->instance() == instance.head.name) run_id_ = run->id();
    } else if (!request_.attempt_id().empty()) {
      SUREFOOT_ASSIGN_OR_RETURN(
          const std::vector<v1::Run> runs,
          ListRunHeaders(database, {.instance = instance.head.id}, "", kRunsToSearch));
      const auto run = std::ranges::find(runs, request_.attempt_id(), &v1::Run::attempt_id);
      if (run != runs.end()) run_id_ = run->id();
    }
    std::set<int> steps;
    for (const v1::ActionResult& result : request_.results()) steps.insert(result.step());
    for (const KeptDoubt& kept : instance.doubts()) {
      if (IsOpen(kept)) steps.insert(kept.doubt.step());
    }
    for (const int step : steps) {
      SUREFOOT_ASSIGN_OR_RETURN(std::optional<v1::StepResult> row,
                                ReadStep(database, run_id_, step));
      if (row) rows_[step] = *std::move(row);
    }
    return absl::OkStatus();
  }

  bool IsLiveHere(const InstanceView& view) const {
    return !run_id_.empty() && view.local_run == run_id_;
  }
  bool IsLiveElsewhere(const InstanceView& view) const {
    return !run_id_.empty() && view.instance->head.run_id == run_id_ && !IsLiveHere(view);
  }
  bool IsOpen(const KeptDoubt& kept) const {
    return !kept.resolved && kept.doubt.run_id() == run_id_;
  }

  std::optional<v1::ResolveStepRequest> AnswerTo(const v1::Doubt& doubt,
                                                 const Instance& instance) const {
    v1::ResolveStepRequest answer;
    answer.set_run_id(run_id_);
    answer.set_step(doubt.step());
    if (doubt.step() > request_.last_step_begun()) {
      answer.set_resolution(v1::RESOLUTION_NOT_RUN);
      answer.set_message("the agent never began the body");
      return answer;
    }
    const auto result =
        std::ranges::find(request_.results(), doubt.step(), &v1::ActionResult::step);
    if (result == request_.results().end() || result->outcome() == v1::OUTCOME_UNKNOWN) {
      return std::nullopt;
    }
    const bool succeeded = result->outcome() == v1::OUTCOME_SUCCEEDED;
    answer.set_resolution(ResolutionOf(result->outcome()));
    // The agent cannot learn of a removal until this has succeeded.
    *answer.mutable_state() = instance.head.last_removal > 0
                                  ? WithoutAbsentObjects(result->state(), instance.world())
                                  : result->state();
    if (succeeded && result->may_have_stopped() &&
        HasStoppedShort(doubt, answer.state(), instance.state)) {
      answer.set_resolution(v1::RESOLUTION_STOPPED);
    }
    answer.set_keep_unreported(true);
    answer.set_message(result->error());
    answer.set_output(result->output());
    answer.set_new_key(!succeeded && result->new_key());
    answer.set_give_up(!succeeded && result->give_up());
    return answer;
  }

  absl::StatusOr<Decision> Resolve(const Instance& instance, const v1::ResolveStepRequest& answer,
                                   const v1::StepResult& row) const {
    v1::StepResult resolved;
    return DecideResolution(instance, answer, row, backend_.runtime.Now(), resolved);
  }

  absl::StatusOr<Decision> HoldOrFence(const Instance& instance) const {
    const absl::Time now = backend_.runtime.Now();
    const StandingPtr before = StandingOf(instance.head, now);
    StandingPtr after = before;
    const std::string& id = request_.run_id().empty() ? request_.attempt_id() : request_.run_id();
    if (run_id_.empty() && !id.empty() && before->fenced != id) {
      // Its Start may be on its way still, or it may be live on another server and not yet stored.
      auto fenced = std::make_shared<Standing>(*before);
      fenced->fenced = id;
      after = std::move(fenced);
    } else if (std::ranges::any_of(instance.doubts(), [&](auto& kept) { return IsOpen(kept); })) {
      after = WithDue(before, request_.body_running() ? now + kHold : std::min(before->due, now));
    }
    if (after == before) return Decision();
    Edit edit(instance);
    edit.SetStanding(std::move(after));
    return std::move(edit).Finish();
  }

  Fate FateOfReport() const {
    if (!request_.run_id().empty()) return Fate::kUnknown;  // It was a Measurement's.
    return run_id_.empty() ? Fate::kLost : Fate::kStored;
  }

  Fate FateOf(const v1::ActionResult& result) const {
    if (call_->delivered.contains(result.step())) return Fate::kStored;
    const auto found = rows_.find(result.step());
    if (found == rows_.end() || result.outcome() == v1::OUTCOME_UNKNOWN) return Fate::kUnknown;
    const v1::StepResult& row = found->second;
    if (!Agrees(row.status(), result)) return Fate::kLost;
    // It may have been resolved by an earlier call of the agent's, or by someone who agrees.
    return row.resolved() ? Fate::kUnknown : Fate::kStored;
  }

  void AddUnreported(const Instance& instance, const StateMap& report, Fate fate,
                     std::set<std::string>& unreported) const {
    if (fate == Fate::kStored) return;
    for (const auto& [name, value] : report) {
      if (Has(instance, name, value)) continue;
      const auto previous = request_.previous().find(name);
      const bool was_known = previous != request_.previous().end();
      if (fate == Fate::kLost || Has(instance, name, was_known ? previous->second : v1::Value())) {
        unreported.insert(name);
      }
    }
  }

  const std::shared_ptr<Recovery> call_;
  Backend& backend_;
  const v1::RecoverRunRequest& request_;
  RunRecovery ending_;

  std::string run_id_;                  // Empty if the run is not stored.
  std::map<int, v1::StepResult> rows_;  // Of its steps that are in doubt or have a result here.
  std::optional<int> delivering_;
  bool last_ = false;
  Weight weight_ = Weight::kLight;
};

}  // namespace

void RecoverRun(Backend& backend, v1::RecoverRunRequest request, const RpcPtr& rpc) {
  if (const absl::Status valid = CheckRequest(request); !valid.ok()) return rpc->Finish(valid);
  RecoveryPass::Submit(std::make_shared<Recovery>(backend, std::move(request), rpc));
}

}  // namespace surefoot::server
