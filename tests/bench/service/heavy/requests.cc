// Large requests and responses.

#include <deque>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/bench/service/heavy/scenes.h"

namespace surefoot::bench {
namespace {

constexpr int kThings = 300'000;

v1::UpdateInstanceRequest Stocking(const std::string& name,
                                   const std::vector<std::string>& things) {
  v1::UpdateInstanceRequest update;
  update.set_name(name);
  for (const std::string& thing : things) {
    (*update.mutable_state())["stock[" + thing + "]"].set_int_value(1);
  }
  return update;
}

// Creates an instance with 300,000 things, and returns an update that stocks them all.
v1::UpdateInstanceRequest PrepareLargeUpdate(Client& client, const std::string& name) {
  const std::vector<std::string> things = Numbered("o", kThings);
  client.PutRole(StockRole("Stocked"));
  client.Create("Stocked", name, things);
  return Stocking(name, things);
}

// A role of about this many bytes, nearly all of them in actions.
std::string WordyRole(const std::string& name, size_t bytes) {
  std::string yaml = absl::StrCat("name: ", name, R"(
state: {done: false, gold: 0, wood: 0}
goals: [{name: done, condition: done}]
actions:
  - {name: finish, postcondition: done = true}
)");
  for (int i = 0; yaml.size() < bytes; ++i) {
    absl::StrAppend(&yaml, "  - {name: trade", i, ", precondition: gold >= ", i,
                    " and wood < 9, postcondition: 'gold -= ", i, ", wood += 1'}\n");
  }
  return yaml;
}

}  // namespace

void SendGzip(Trial& trial) {
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(std::string(300 << 20, 'a'));
  grpc::health::v1::HealthCheckResponse response;
  const auto context = Client::NewContext();
  context->set_compression_algorithm(GRPC_COMPRESS_GZIP);
  Require(trial.client().health.Check(context.get(), request, &response).error_code() ==
              grpc::StatusCode::RESOURCE_EXHAUSTED,
          "it was not refused for its size");
}

// Each has just under 8 MiB, of actions with nothing in them.
void SendSwollenRequests(Trial& trial) {
  v1::ValidateRoleRequest request;
  std::string actions;
  v1::Role one;
  one.add_actions();
  for (const std::string action = one.SerializeAsString(); actions.size() < 8'000'000;) {
    actions += action;
  }
  request.GetReflection()->MutableUnknownFields(&request)->AddLengthDelimited(
      v1::ValidateRoleRequest::kRoleFieldNumber, actions);
  for (int i = 0; i < 5; ++i) {
    Require(Client::Try(trial.client().roles, &v1::RoleService::Stub::ValidateRole, request)
                    .error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED,
            "it was not refused for its size");
  }
}

void UpdateManyEntries(Trial& trial) {
  Client& client = trial.client();
  const v1::UpdateInstanceRequest update = PrepareLargeUpdate(client, "stocked");
  Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance, update);

  v1::GetInstanceRequest get;
  get.set_name("stocked");
  const v1::GetInstanceResponse got =
      Client::Call(client.instances, &v1::InstanceService::Stub::GetInstance, get);
  Require(got.instance().state().size() == kThings + 1, "entries are missing");
  v1::Start start = StartOf("stocked");
  *start.mutable_state() = update.state();
  for (auto& [name, value] : *start.mutable_state()) value.set_int_value(2);
  Require(OpenRun(client, start).AwaitResult().success(), "its run failed");
  v1::DeleteInstanceRequest erase;
  erase.set_name("stocked");
  Client::Call(client.instances, &v1::InstanceService::Stub::DeleteInstance, erase);
}

void UpdateSideBySide(Trial& trial) {
  Client& client = trial.client();
  const v1::UpdateInstanceRequest update = PrepareLargeUpdate(client, "crowded");
  CallAtOnce(30, [&](int) {
    return Client::Try(client.instances, &v1::InstanceService::Stub::UpdateInstance, update);
  });
}

void ReadSideBySide(Trial& trial) {
  Client& client = trial.client();
  Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance,
               PrepareLargeUpdate(client, "popular"));
  v1::GetInstanceRequest get;
  get.set_name("popular");
  CallAtOnce(15, [&](int) {
    return Client::Try(client.instances, &v1::InstanceService::Stub::GetInstance, get);
  });
}

// Each read is short, but together they would hold up the loop.
void ReadAMiddlingInstanceSideBySide(Trial& trial) {
  Client& client = trial.client();
  const std::vector<std::string> things = Numbered("o", 16'000);
  client.PutRole(StockRole("Middling", things));
  client.Create("Middling", "middling");
  Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance,
               Stocking("middling", things));
  v1::GetInstanceRequest get;
  get.set_name("middling");
  CallAtOnce(40, [&](int) {
    return Client::Try(client.instances, &v1::InstanceService::Stub::GetInstance, get);
  });
}

// Twenty bodies end at once, and each reports 300,000 entries.
void ReportSideBySide(Trial& trial) {
  Client& client = trial.client();
  const std::vector<std::string> things = Numbered("o", kThings);
  client.PutRole(StockRole("Reporter", things));
  v1::UpdateInstanceRequest report = Stocking("", things);
  for (auto& [name, value] : *report.mutable_state()) value.set_int_value(0);
  std::deque<OpenRun> runs;
  for (const std::string& name : Numbered("reporter", 20)) {
    client.Create("Reporter", name);
    runs.emplace_back(client, StartOf(name)).AwaitBody();
  }
  for (OpenRun& run : runs) run.FinishBody("", report.state());
  for (OpenRun& run : runs) Require(run.AwaitResult().success(), "a run failed");
}

// A run keeps a final state of 20 MB for its request id, until its instance is deleted.
void ReplayALargeState(Trial& trial) {
  constexpr int kNotes = 400;
  Client& client = trial.client();
  const std::vector<std::string> things = Numbered("o", kNotes);
  client.PutRole(absl::StrReplaceAll(StockRole("Replayed", things), {{"]': 0", "]': ''"}}));
  client.Create("Replayed", "replayed");
  for (const std::string& thing : things) {
    v1::UpdateInstanceRequest update;
    update.set_name("replayed");
    (*update.mutable_state())["stock[" + thing + "]"].set_string_value(std::string(50'000, 'x'));
    Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance, update);
  }
  v1::Start start = StartOf("replayed");
  start.set_request_id("again");
  for (int i = 0; i < 2; ++i) {
    Require(OpenRun(client, start).AwaitResult().state_size() == kNotes + 1, "values are missing");
  }
  v1::DeleteInstanceRequest erase;
  erase.set_name("replayed");
  Client::Call(client.instances, &v1::InstanceService::Stub::DeleteInstance, erase);
  absl::SleepFor(absl::Seconds(2));  // While a chore removes its rows.
}

void GetALongRun(Trial& trial) {
  constexpr int kSteps = 10'000;
  Client& client = trial.client();
  client.PutRole(StockRole("LongRun"));
  client.Create("LongRun", "runner");
  v1::Start start = StartOf("runner");
  for (int i = 0; i < kSteps; ++i) start.mutable_steps()->add_steps()->set_action("finish");
  OpenRun run(client, start);
  run.AwaitResult(std::string(30'000, 'x'));
  v1::GetRunRequest request;
  request.set_run_id(run.id());
  Require(Client::Call(client.runs, &v1::RunService::Stub::GetRun, request).run().steps_size() ==
              kSteps,
          "steps are missing");
}

void UseLargeRoles(Trial& trial) {
  Client& client = trial.client();
  const std::vector<std::string> names = Numbered("Large", 20);
  for (const std::string& name : names) {
    client.PutRole(WordyRole(name, 1 << 20));
    client.Create(name, name);
  }
  for (int round = 0; round < 2; ++round) {
    for (const std::string& name : names) client.PlanFor(name);
  }
  Client::Call(client.roles, &v1::RoleService::Stub::ListRoles, v1::ListRolesRequest());
}

// 15 kB, that aliases make into 15 MB.
void ValidateAliases(Trial& trial) {
  const std::string condition = absl::StrJoin(std::vector<std::string>(1'400, "n < 1"), " || ");
  std::string yaml = absl::StrCat("name: Aliased\nstate: {n: 0}\ninvariants: [&a ", condition);
  while (yaml.size() < 15'000) yaml += ",*a";
  yaml += "]\n";
  for (int i = 0; i < 3; ++i) trial.client().Validate(yaml);
}

void ValidateTheLargestRole(Trial& trial) {
  Require(trial.client().Validate(WordyRole("Largest", 8'380'000)).valid(), "it was refused");
}

}  // namespace surefoot::bench
