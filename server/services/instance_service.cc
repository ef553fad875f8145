#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/runs/effects.h"
#include "planner/semantics/messages.h"
#include "server/instances/status.h"
#include "server/services/replies.h"
#include "server/services/requests.h"
#include "server/services/services.h"

namespace surefoot::server {
namespace {

// Sets those values of a report from outside that change something.
absl::Status TakeOutsideReport(const StateMap& report, const Caller& caller, absl::Time now,
                               Edit& edit) {
  const State& state = edit.next().state;
  SUREFOOT_ASSIGN_OR_RETURN(
      Changes all, WithReason(v1::ERROR_REASON_INVALID_REPORT, ReadReport(report, state.world())));
  RoundToExpected(state, edit.next().memory, all);
  Changes changes;
  for (const Change& change : all) {
    if (caller.scope < Scope::kOperator && state.world().VariableOf(change.slot).external) {
      const std::string name = state.world().SlotName(change.slot);
      return CheckScope(caller, Scope::kOperator,
                        absl::StrCat("setting the external variable `", name, "`"));
    }
    if (state.Get(change.slot) != change.value) changes.push_back(change);
  }
  edit.SetValues(changes, state.world());
  NoteOutsideValues(edit, changes, now);
  return absl::OkStatus();
}

// An operation whose answer is the whole instance.
template <typename Request, typename Response>
class Describing : public Replying<Request, Response> {
 public:
  using Replying<Request, Response>::Replying;

  void Answer(const InstanceView& view) override {
    Response response = this->response_;
    WriteInstance(*view.instance, view.run_id(), this->backend_.runtime.Now(),
                  *response.mutable_instance());
    this->rpc_->Send(response);
  }
  Weight answer_weight() const override { return answer_weight_; }

 protected:
  Weight answer_weight_ = Weight::kLight;
};

class Creating final : public Describing<v1::CreateInstanceRequest, v1::CreateInstanceResponse> {
 public:
  using Describing::Describing;

  void Prepare(const InstanceView& view, Done done) override {
    if (view.instance) return done(absl::OkStatus());
    id_ = InstanceId{backend_.ids.NewNumber()};
    backend_.roles.Load(request_.role(), [this, done = std::move(done)](
                                             const absl::StatusOr<RolePtr>& role) mutable {
      role_ = role.value_or(nullptr);
      done(role.status());
    });
  }

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    response_.set_existed(view.instance != nullptr);
    if (view.instance) return Repeat(*view.instance);
    SUREFOOT_TRY(CheckNewName(view.name, "name"));
    const absl::Time now = backend_.runtime.Now();
    v1::Instance definition;
    *definition.mutable_objects() = request_.objects();
    *definition.mutable_goals() = request_.goals();
    InstanceHead head = {.id = id_,
                         .name = view.name,
                         .role = request_.role(),
                         .request_id = request_.request_id(),
                         .create_time = absl::FromUnixMillis(absl::ToUnixMillis(now)),
                         .standing = NewStanding(now)};
    SUREFOOT_ASSIGN_OR_RETURN(const Instance fresh, Instance::Create(std::move(head), role_, {}));
    Edit edit(fresh, InstanceWrite::Kind::kCreate);
    if (!definition.objects().empty() || !definition.goals().empty()) {
      SUREFOOT_TRY(edit.Define({.record = definition.SerializeAsString()}));
    }
    SUREFOOT_TRY(TakeOutsideReport(request_.state(), rpc_->caller(), now, edit));
    answer_weight_ = edit.next().weight();
    return std::move(edit).Finish();
  }

  Weight decision_weight(const InstanceView& /*view*/) const override {
    constexpr int kLightGoals = 16;
    size_t goal_bytes = 0;
    for (const v1::Goal& goal : request_.goals()) {
      goal_bytes += goal.condition().size() + goal.when().size() + goal.utility().size();
    }
    return HeavyIf(request_.state().size() + CountObjects(request_.objects()) + goal_bytes >
                       kLightValues ||
                   request_.goals_size() > kLightGoals);
  }

  bool tolerates_defect() const override { return true; }

 private:
  absl::StatusOr<Decision> Repeat(const Instance& existing) {
    const bool repeats =
        !request_.request_id().empty() && request_.request_id() == existing.head.request_id;
    if (!repeats && !(request_.keep_existing() && request_.role() == existing.head.role)) {
      return Error(v1::ERROR_REASON_INSTANCE_EXISTS,
                   absl::StrCat("there is already an instance `", existing.head.name,
                                "`, of the role `", existing.head.role, "`"));
    }
    SUREFOOT_TRY(existing.defect);
    answer_weight_ = existing.weight();
    return Decision();
  }

  InstanceId id_{};
  RolePtr role_;
};

class Reading final : public Describing<v1::GetInstanceRequest, v1::GetInstanceResponse> {
 public:
  using Describing::Describing;

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance) return InstanceNotFound(view.name);
    answer_weight_ = view.instance->weight();
    return Decision();
  }
};

class Updating final : public Replying<v1::UpdateInstanceRequest, v1::UpdateInstanceResponse> {
 public:
  using Replying::Replying;

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance) return InstanceNotFound(view.name);
    SUREFOOT_TRY(CheckEtag(request_.etag(), EtagOf(view.instance->head)));
    Edit edit(*view.instance);
    SUREFOOT_TRY(edit.AddObjects(request_.objects()));
    const absl::Time now = backend_.runtime.Now();
    if (edit.changes_state()) NoteOtherObjects(edit, "it has new objects", now);
    SUREFOOT_TRY(TakeOutsideReport(request_.state(), rpc_->caller(), now, edit));
    if (!request_.remove_objects().empty()) SUREFOOT_TRY(Remove(now, edit));
    response_.set_etag(EtagOf(edit.next().head));
    if (!edit.changes_state()) return Decision();
    return std::move(edit).Finish();
  }

  Weight decision_weight(const InstanceView& view) const override {
    const size_t objects = CountObjects(request_.objects()) + request_.remove_objects().size();
    if (request_.state().size() + objects > kLightValues) return Weight::kHeavy;
    // Each new object may copy a page of their index, and each value a page of the state.
    const bool goes_by_instance = objects > 0 || request_.state().size() > kLightPages;
    return view.instance && goes_by_instance ? view.instance->weight() : Weight::kLight;
  }

 private:
  absl::Status Remove(absl::Time now, Edit& edit) const {
    const std::vector<std::string> names(request_.remove_objects().begin(),
                                         request_.remove_objects().end());
    const NameSet removed(names.begin(), names.end());
    for (const auto& [type, added] : request_.objects()) {
      for (const std::string& name : added.names()) {
        if (!removed.contains(name)) continue;
        return Error(v1::ERROR_REASON_INVALID_REQUEST,
                     absl::StrCat(Quoted(name), " is both added and removed; use two requests"));
      }
    }
    const int64_t last_removal = edit.next().head.last_removal;
    SUREFOOT_TRY(edit.RemoveObjects(names));
    if (edit.next().head.last_removal != last_removal) {
      NoteOtherObjects(edit, "it has fewer objects", now);
    }
    return absl::OkStatus();
  }
};

class Deleting final : public Replying<v1::DeleteInstanceRequest, v1::DeleteInstanceResponse> {
 public:
  using Replying::Replying;

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance) return InstanceNotFound(view.name);
    const Instance& instance = *view.instance;
    SUREFOOT_TRY(CheckEtag(request_.etag(), EtagOf(instance.head)));
    if (!view.run_id().empty()) return RunInProgress(view.name, view.run_id());
    // The doubts of an instance that cannot be read cannot be resolved either.
    if (instance.defect.ok()) SUREFOOT_TRY(CheckNoBlockingDoubt(instance.doubts()));
    return Edit(instance, InstanceWrite::Kind::kDelete).Finish();
  }

  // So that a large instance is freed on a worker.
  Weight decision_weight(const InstanceView& view) const override {
    return view.instance ? view.instance->weight() : Weight::kLight;
  }

  bool tolerates_defect() const override { return true; }
};

template <typename Kind, typename Request>
void SubmitByName(Backend& backend, Request request, const RpcPtr& rpc) {
  const std::string name = request.name();
  if (const absl::Status named = CheckName(name, "name"); !named.ok()) return rpc->Finish(named);
  backend.instances.Submit(name, std::make_unique<Kind>(backend, std::move(request), rpc));
}

}  // namespace

void CreateInstance(Backend& backend, v1::CreateInstanceRequest request, const RpcPtr& rpc) {
  absl::Status named = CheckName(request.role(), "role");
  named.Update(CheckNameIfGiven(request.request_id(), "request_id"));
  if (named.ok() && request.name().empty()) {  // A retry must come to the same name.
    request.set_name(
        absl::StrCat(request.role(), "-",
                     request.request_id().empty() ? backend.ids.NewText() : request.request_id()));
    named = CheckName(request.name(), "role-request_id");
  }
  if (!named.ok()) return rpc->Finish(named);
  SubmitByName<Creating>(backend, std::move(request), rpc);
}

void GetInstance(Backend& backend, v1::GetInstanceRequest request, const RpcPtr& rpc) {
  SubmitByName<Reading>(backend, std::move(request), rpc);
}

void UpdateInstance(Backend& backend, v1::UpdateInstanceRequest request, const RpcPtr& rpc) {
  SubmitByName<Updating>(backend, std::move(request), rpc);
}

void DeleteInstance(Backend& backend, v1::DeleteInstanceRequest request, const RpcPtr& rpc) {
  SubmitByName<Deleting>(backend, std::move(request), rpc);
}

}  // namespace surefoot::server
