#include "client/cli/think/think_command.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/input/situation.h"
#include "client/cli/remote/advice.h"
#include "client/cli/remote/connection.h"
#include "client/cli/remote/fetch.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/stop_on_interrupt.h"
#include "client/cli/terminal/words.h"
#include "client/cli/think/agent_setup.h"
#include "client/cli/think/narrator.h"
#include "client/cli/think/shell_agent.h"
#include "surefoot/agent.h"

namespace surefoot::cli {
namespace {

absl::Status RefuseSensed(const StateMap& typed, const Bindings& bindings) {
  for (const auto& [name, value] : typed) {
    if (!bindings.sensors.contains(std::string(client::VariableOf(name)))) continue;
    return absl::InvalidArgumentError(Quoted(name) + " has a sensor, so it cannot be set");
  }
  return absl::OkStatus();
}

// A PDDL problem is the start of an instance that is not there yet.
absl::Status CreateFromProblem(const LoadedRole& loaded, const std::string& instance,
                               const Client& client) {
  if (!loaded.start) return absl::OkStatus();
  ServedRole parts = Split(loaded);
  parts.instance.set_name(instance);
  const absl::Status created = client.Call<v1::CreateInstanceResponse>(parts.instance).status();
  return absl::IsAlreadyExists(created) ? absl::OkStatus() : created;
}

void AdviseOnDoubts(const Client& client, const std::string& name) {
  const absl::StatusOr<v1::Instance> instance = FetchInstance(client, name);
  if (!instance.ok()) return;
  for (const v1::Doubt& doubt : instance->doubts()) {
    if (doubt.idempotent()) continue;
    Err().Line({StepName(doubt),
                " is in doubt, and blocks new runs. Find out what became of it, then, with the "
                "same --server or --store:"});
    Err().Line({"  ", ResolveAdvice(doubt.run_id(), absl::StrCat(doubt.step()))});
  }
}

Outcome Drive(client::Agent& agent, Narrator& narrator, const Invocation& invocation,
              v1::PlanOptions plan) {
  const StopOnInterrupt stop;
  const client::RunOptions options{
      .plan = std::move(plan),
      .max_replans = invocation.max_replans,
      .on_plan = [&](const v1::Plan& next) { narrator.OnPlan(next); },
      .on_step = [&](const v1::StepResult& step) { narrator.OnStep(step); },
      .stop = stop.token()};
  if (invocation.every > absl::ZeroDuration()) {
    const absl::Status ending = agent.Maintain(
        {.run = options, .period = invocation.every, .on_result = [&](const auto& result) {
           narrator.OnResult(result);
         }});
    // Being stopped is how this is meant to end. The narrator has shown any error.
    return ending.ok() ? Outcome(Exit::kFine) : absl::Status(ending.code(), "");
  }
  const absl::StatusOr<v1::RunResult> result = agent.Run(v1::RUN_MODE_THINK, options);
  if (result.ok()) narrator.OnResult(result);
  if (Interrupted()) return Exit::kInterrupted;
  SUREFOOT_TRY(result.status());
  return result->success() && result->all_goals_hold() ? Exit::kFine : Exit::kUnmet;
}

}  // namespace

Outcome Think(const Invocation& invocation) {
  const absl::StatusOr<Bindings> bindings = LoadBindings(invocation);
  SUREFOOT_TRY(bindings.status());
  const LoadedRole& loaded = bindings->loaded;
  if (loaded.start && invocation.name.empty()) {
    return absl::InvalidArgumentError(
        "each PDDL problem needs an instance of its own: give --instance NAME");
  }
  Situation given;
  SUREFOOT_TRY(ApplySituation(invocation.situation, loaded.definition, given));
  SUREFOOT_TRY(RefuseSensed(given.state(), *bindings));
  const auto world = World::Create(loaded.role, FromMessage(given.objects()));
  SUREFOOT_TRY(world.status());

  SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<ScratchFolder> scratch, ScratchFolder::Create());
  const absl::StatusOr<Connection> connection = SetUpAgent(invocation, *bindings);
  SUREFOOT_TRY(connection.status());

  const std::string name = invocation.name.empty() ? loaded.definition.name() : invocation.name;
  SUREFOOT_TRY(CreateFromProblem(loaded, name, connection->client));
  Narrator narrator(invocation.json);
  ShellAgent shell(*bindings, name, *world, connection->client, std::move(scratch),
                   {.on_start = [&](const std::string& step) { narrator.OnStart(step); },
                    .on_output = [&](absl::string_view line) { narrator.OnOutput(line); }});
  absl::StatusOr<client::Agent> agent =
      client::Agent::Attach(connection->client, shell.MakeBinding(),
                            {.role = client::RoleName{loaded.definition.name()},
                             .instance = name,
                             .objects = FromMessage(given.objects())});
  SUREFOOT_TRY(agent.status());
  SUREFOOT_TRY(shell.Report(given.state()));

  Outcome outcome = Drive(*agent, narrator, invocation, PlanOptionsFor(invocation.search, given));
  if (Interrupted() || outcome.value_or(Exit::kFine) == Exit::kUnmet) {
    AdviseOnDoubts(connection->client, name);
  }
  return outcome;
}

}  // namespace surefoot::cli
