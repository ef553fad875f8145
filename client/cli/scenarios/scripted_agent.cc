#include "client/cli/scenarios/scripted_agent.h"

#include <utility>
#include <vector>

#include "client/cli/scenarios/scripts.h"
#include "planner/base/error.h"
#include "planner/semantics/messages.h"
#include "surefoot/agent.h"

namespace surefoot::cli {
namespace {

class ScriptedAgent {
 public:
  ScriptedAgent(const Case& test, std::string instance, const client::Client& client)
      : test_(test), scripts_(test), instance_(std::move(instance)), client_(client) {}

  client::Binding MakeBinding() {
    return {.other_fields = client::FieldsIn(fields_),
            .other_actions = [this](client::Context& step) { return RunBody(step); }};
  }

  // An external variable is not the agent's to report, so it changes through UpdateInstance.
  absl::Status ChangeFromOutside(const v1::StepResult& row) {
    if (!BodyHasReplied(row)) return absl::OkStatus();
    const absl::StatusOr<Call> call = CallOf(row, *test_.world);
    SUREFOOT_TRY(call.status());
    v1::UpdateInstanceRequest update;
    update.set_name(instance_);
    *update.mutable_state() = SetOwnFields(scripts_.Meanwhile(*call));
    if (update.state().empty()) return absl::OkStatus();
    return client_.Call<v1::UpdateInstanceResponse>(update).status();
  }

 private:
  absl::Status RunBody(const client::Context& step) {
    const absl::StatusOr<Call> call = CallOf(step, *test_.world);
    SUREFOOT_TRY(call.status());
    // Like a real body, it acts on the agent's own state, which the service may not have seen.
    const absl::StatusOr<Changes> own = ReadReport(fields_, *test_.world);
    SUREFOOT_TRY(own.status());
    State state(test_.world);
    state.Apply(*own);
    const Body& body = scripts_.NextBody(*call);
    SetOwnFields(EffectsOf(body, *call, state));
    return body.failure ? absl::UnknownError(*body.failure) : absl::OkStatus();
  }

  // Returns the changes to external variables, which it leaves alone.
  StateMap SetOwnFields(const Changes& changes) {
    StateMap external;
    for (const auto& [slot, value] : changes) {
      StateMap& target = test_.world->VariableOf(slot).external ? external : fields_;
      target[test_.world->SlotName(slot)] = ToMessage(value);
    }
    return external;
  }

  const Case& test_;
  Scripts scripts_;
  const std::string instance_;
  const client::Client& client_;
  StateMap fields_;
};

}  // namespace

absl::StatusOr<RunRecord> RunScriptedAgent(const Case& test, const v1::Instance& instance,
                                           const client::Client& client, std::stop_token stop) {
  ScriptedAgent scripted(test, instance.name(), client);
  absl::StatusOr<client::Agent> agent = client::Agent::Attach(
      client, scripted.MakeBinding(),
      {.role = client::RoleName{instance.role()}, .instance = instance.name()});
  SUREFOOT_TRY(agent.status());

  RunRecord record;
  absl::Status outside;
  client::RunOptions options{
      .steps = test.steps, .max_replans = test.max_replans, .stop = std::move(stop)};
  options.plan.set_strategy(test.strategy);
  options.plan.set_max_goals(test.max_goals);
  options.on_step = [&](const v1::StepResult& row) {
    record.rows.push_back(row);
    outside.Update(scripted.ChangeFromOutside(row));
  };
  absl::StatusOr<v1::RunResult> result = agent->Run(
      test.call == CallKind::kHandle ? v1::RUN_MODE_HANDLE : v1::RUN_MODE_THINK, options);
  SUREFOOT_TRY(result.status());
  SUREFOOT_TRY(outside);
  record.result = *std::move(result);
  return record;
}

}  // namespace surefoot::cli
