// Small requests that ask for much planning.

#include <deque>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/empty.pb.h"
#include "tests/bench/service/callers.h"
#include "tests/bench/service/heavy/scenes.h"
#include "tests/server/roles.h"

namespace surefoot::bench {
namespace {

// Its plan has `steps` steps, each of which assigns 10,000 entries.
std::string SweeperRole(const std::string& name, int steps) {
  return absl::StrCat("name: ", name, "\ntypes: {thing: [",
                      absl::StrJoin(Numbered("o", 10'000), ", "), R"(]}
state: {n: 0, 'swept[thing]': false}
actions:
  - name: sweep
    postcondition: n += 1, swept[t] = true for t in thing
goals: [{name: enough, condition: n >= )",
                      steps, "}]\n");
}

v1::PlanRequest PlanWithin(const std::string& role, int milliseconds) {
  v1::PlanRequest request;
  request.set_role_name(role);
  google::protobuf::Duration& limit = *request.mutable_options()->mutable_time_limit();
  limit.set_seconds(milliseconds / 1'000);
  limit.set_nanos(milliseconds % 1'000 * 1'000'000);
  return request;
}

// A plan, a verdict that names a limit, or a refusal that does: but in time.
void RequireAnswerInTime(Client& client, const std::string& yaml) {
  v1::PlanRequest request = PlanWithin("", 2'000);
  *request.mutable_role() = client.Validate(yaml).role();
  v1::Plan plan;
  grpc::Status status;
  const absl::Duration time = TimeOf([&] { status = client.TryPlan(request, plan); });
  if (status.error_code() != grpc::StatusCode::RESOURCE_EXHAUSTED) Client::Check(status);
  RequireWithin(absl::Seconds(3), time, "a Plan with a limit of 2 s");
}

}  // namespace

void PlanALongPlan(Trial& trial) {
  RequireAnswerInTime(trial.client(), SweeperRole("LongPlan", 4'000));
}

void ThinkALongPlan(Trial& trial) {
  Client& client = trial.client();
  client.PutRole(SweeperRole("LongThink", 500));
  client.Create("LongThink", "sweeper");
  OpenRun run(client, StartOf("sweeper"));
  for (int step = 0; step < 3; ++step) {
    Require(run.AwaitBody(), "the run ended early");
    run.FinishBody();
  }
}

void PlanAHugeGoal(Trial& trial) {
  RequireAnswerInTime(trial.client(), absl::StrCat("name: Pairs\ntypes: {thing: [",
                                                   absl::StrJoin(Numbered("o", 1'500), ", "), R"(]}
state: {'met[thing, thing]': false}
actions: [{name: meet, parameters: {a: thing}, postcondition: 'met[a, a] = true'}]
goals: [{name: all, condition: 'all(met[a, b] for a in thing for b in thing)'}]
)"));
}

// One step gives a string of 60 kB to 30,000 entries.
void PlanLongStrings(Trial& trial) {
  RequireAnswerInTime(trial.client(),
                      absl::StrCat("name: Printer\ntypes: {thing: [",
                                   absl::StrJoin(Numbered("o", 30'000), ", "), R"(]}
state: {done: false, 'copy[thing]': ''}
goals: [{name: done, condition: done}]
actions: [{name: print, postcondition: 'done = true, copy[t] = ")",
                                   std::string(60'000, 'x'), "\" for t in thing'}]\n"));
}

// 10,000 explicit steps, each of which would assign 10,000 entries that no other does.
void GiveWideSteps(Trial& trial) {
  Client& client = trial.client();
  const std::vector<std::string> things = Numbered("o", 10'000);
  client.PutRole(R"(
name: Host
types: {thing: []}
state: {'met[thing, thing]': false}
actions: [{name: greet, parameters: {a: thing}, postcondition: 'met[a, b] = true for b in thing'}]
)");
  client.Create("Host", "host", things);
  v1::Start start = StartOf("host");
  for (const std::string& thing : things) {
    v1::Step& step = *start.mutable_steps()->add_steps();
    step.set_action("greet");
    step.add_arguments(thing);
  }
  const grpc::Status status = OpenRun(client, start).AwaitRefusal();
  Require(status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED, status.error_message());
}

// Its precondition takes nearly the ten million operations that one may.
void CheckAHeavyGuard(Trial& trial) {
  Client& client = trial.client();
  client.PutRole(R"(
name: Checker
types: {thing: []}
state: {'stock[thing]': 0, n: 0}
actions:
  - name: count
    precondition: all(stock[a] >= stock[b] for a in thing for b in thing)
    postcondition: n += 1
)");
  client.Create("Checker", "checker", Numbered("o", 1'400));
  v1::Start start = StartOf("checker");
  for (int i = 0; i < 10; ++i) start.mutable_steps()->add_steps()->set_action("count");
  Require(OpenRun(client, start).AwaitResult().success(), "the run failed");
}

// Hard searches, each with a role of its own that takes 30 times its 2 MB once it is checked.
void PlanWithLargeRoles(Trial& trial) {
  Client& client = trial.client();
  v1::PlanRequest request = PlanWithin("", 8'000);
  request.mutable_options()->set_effort(INT64_MAX);
  v1::Role& role = *request.mutable_role();
  role = client.Validate(server::kEndless).role();
  v1::Variable& unused = *role.add_state();
  unused.set_name("u");
  unused.mutable_initial()->set_int_value(0);
  const std::string zeros = absl::StrJoin(std::vector<std::string>(500'000, "u"), ",");
  for (int i = 0; i < 2; ++i) role.add_invariants("max(" + zeros + ") == 0");
  CallAtOnce(40, [&](int) {
    v1::Plan plan;
    return client.TryPlan(request, plan);
  });
}

void CallBesideHardSearches(Trial& trial) {
  Client& client = trial.client();
  const std::string role = StagesRole("Attached", 1'500);  // 24 KiB.
  client.PutRole(role);
  v1::PlanRequest hard = PlanWithin("Endless", 3'000);
  hard.mutable_options()->set_effort(INT64_MAX);
  std::deque<std::jthread> searches;
  for (int i = 0; i < 2; ++i) {
    searches.emplace_back([&client, hard] {
      v1::Plan plan;
      client.TryPlan(hard, plan);
    });
  }
  absl::SleepFor(absl::Milliseconds(200));

  RequireWithin(absl::Milliseconds(100), TimeOf([&] { client.PutRole(role); }), "an unchanged put");
  *hard.mutable_options()->mutable_time_limit() = PlanWithin("", 200).options().time_limit();
  v1::Plan plan;
  RequireWithin(absl::Milliseconds(300), TimeOf([&] { Client::Check(client.TryPlan(hard, plan)); }),
                "a Plan with a limit of 200 ms");
  Require(plan.goals(0).limit() == v1::LIMIT_TIME, "the verdict does not name the time limit");
  Drive(trial.target().channels(),
        Requests<v1::PutRoleRequest, google::protobuf::Empty>(
            "RoleService/PutRole", 1'000, absl::ZeroDuration(), [&](auto& request) {
              request.mutable_source()->set_text(role);
              return true;
            }));
}

}  // namespace surefoot::bench
