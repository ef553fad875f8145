// What a server owes when time passes, or a part of it fails.

#include <sys/resource.h>

#include "tests/bench/service/heavy/scenes.h"

namespace surefoot::bench {
namespace {

// The server looks for old versions once a minute.
template <typename Condition>
bool Soon(const Condition& condition) {
  const absl::Time deadline = absl::Now() + absl::Seconds(75);
  while (!condition()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(50));
  }
  return true;
}

// The record of a run that is cancelled in its second body.
v1::Run CancelledRun(Client& owner, Client& canceller, const std::string& instance) {
  owner.Create("Bystander", instance);
  OpenRun run(owner, StartOf(instance));
  run.AwaitBody();
  run.FinishBody();
  run.AwaitBody();
  v1::CancelRunRequest cancel;
  cancel.set_run_id(run.id());
  Client::Call(canceller.runs, &v1::RunService::Stub::CancelRun, cancel);
  v1::GetRunRequest get;
  get.set_run_id(run.id());
  return Client::Call(owner.runs, &v1::RunService::Stub::GetRun, get).run();
}

void LimitFileSize(pid_t process, rlim_t bytes) {
  const rlimit limit = {.rlim_cur = bytes, .rlim_max = RLIM_INFINITY};
  Require(prlimit(process, RLIMIT_FSIZE, &limit, nullptr) == 0, "cannot limit the server's files");
}

}  // namespace

void CancelElsewhere(Trial& trial) {
  Client other(trial.target().channels().back());
  const v1::Run here = CancelledRun(trial.client(), trial.client(), "cancelled-here");
  const v1::Run there = CancelledRun(trial.client(), other, "cancelled-there");
  Require(here.steps_size() == 2 && here.result().goals_size() == 1, "the record is incomplete");
  Require(here.result().SerializeAsString() == there.result().SerializeAsString() &&
              there.steps_size() == 2 && here.steps(1).status() == there.steps(1).status(),
          "the result depends on which replica cancels");
}

void PruneOldVersions(Trial& trial) {
  Client& client = trial.client();
  for (int objects = 1; objects <= 3; ++objects) {
    client.PutRole(StockRole("Pruned", Numbered("o", objects)));
  }
  v1::GetRoleRequest request;
  request.set_name("Pruned");
  request.set_version(1);
  Require(
      Soon([&] {
        return Client::Try(client.roles, &v1::RoleService::Stub::GetRole, request).error_code() ==
               grpc::StatusCode::NOT_FOUND;
      }),
      "the first version is still there");
  request.set_version(3);
  Client::Call(client.roles, &v1::RoleService::Stub::GetRole, request);
}

// The disk is full for a fifth of a second, just as a body's result is to be stored.
void FailForAMoment(Trial& trial) {
  Client& client = trial.client();
  const pid_t server = trial.target().servers().front().pid();
  client.Create("Bystander", "unlucky");
  OpenRun run(client, StartOf("unlucky"));
  run.AwaitBody();
  trial.DismissBystander();
  LimitFileSize(server, 1);
  run.FinishBody();
  absl::SleepFor(absl::Milliseconds(200));
  LimitFileSize(server, RLIM_INFINITY);
  Require(run.AwaitResult().success(), "the run failed");
}

// A limit on the size of its files stands for the full disk. The bystander's run must outlive it.
void FillTheDisk(Trial& trial) {
  Client& client = trial.client();
  const pid_t server = trial.target().servers().front().pid();
  client.Create("Bystander", "filler");
  trial.DismissBystander();
  LimitFileSize(server, 1);
  Require(!client.TrySet("filler", "other1", -1).ok(), "a write to a full disk succeeded");
  Require(Soon([&] { return !client.Serving(); }), "it is still SERVING");
  LimitFileSize(server, RLIM_INFINITY);
  Require(Soon([&] { return client.Serving(); }), "it does not serve again");
  Client::Check(client.TrySet("filler", "other1", -1));
}

}  // namespace surefoot::bench
