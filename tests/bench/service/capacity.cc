// How the service holds up as things grow.

#include <grpcpp/grpcpp.h>

#include <random>
#include <thread>

#include "absl/strings/str_replace.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "tests/bench/service/callers.h"
#include "tests/bench/service/target.h"

namespace surefoot::bench {
namespace {

constexpr int kAgents = 64;
constexpr int kFewAgents = 16;
constexpr absl::Duration kSpell = absl::Seconds(4);

// Runs on instances picked at random among the first `count`, no two agents on the same one.
Cost RunOnRandomInstances(Target& target, int count) {
  std::mt19937_64 random(count);
  return target.RunSteps("Think", "Stages", kAgents, kSpell, [&](int agent) {
    return static_cast<int>(random() % (count / kAgents)) * kAgents + agent;
  });
}

// Each of its steps also changes another of its many entries.
std::string KeyedRole(const std::string& name, int entries) {
  std::string yaml = StagesRole(name) + "  stock[bin]: 0\n";
  for (int i = 1; i <= Agent::kSteps; ++i) {
    absl::StrReplaceAll({{absl::StrCat("postcondition: stage = ", i, "}"),
                          absl::StrCat("postcondition: 'stage = ", i, ", stock[b",
                                       i * (entries / 11), "] += 1'}")}},
                        &yaml);
  }
  std::string bins;
  for (int i = 0; i < entries; ++i) {
    absl::StrAppend(&yaml, "  stock[b", i, "]: 1\n");
    absl::StrAppend(&bins, "b", i, ", ");
  }
  return absl::StrCat(yaml, "types: {bin: [", bins, "]}\n");
}

}  // namespace

void MeasureWaitingRuns(const Settings& settings) {
  constexpr int kRuns = 10'000;
  Target target(settings);
  target.PutRole(StagesRole("Waiting"));
  target.CreateInstances("Waiting", 0, kRuns);
  PrintFigure("threads_before", static_cast<double>(target.Status("Threads")));

  using Stream =
      grpc::ClientReaderWriter<v1::ExecuteViaHandleRequest, v1::ExecuteViaHandleResponse>;
  std::deque<grpc::ClientContext> contexts(kRuns);
  std::vector<std::unique_ptr<Stream>> streams;
  for (int i = 0; i < kRuns; ++i) {
    v1::PlannerService::Stub stub(target.channels()[i % target.channels().size()]);
    v1::ExecuteViaHandleRequest request;
    request.mutable_message()->mutable_start()->set_instance(absl::StrCat("Waiting-", i));
    streams.emplace_back(stub.ExecuteViaHandle(&contexts[i]))->Write(request);
  }
  for (const std::unique_ptr<Stream>& stream : streams) {
    for (v1::ExecuteViaHandleResponse response; !response.message().has_run_action();) {
      if (!stream->Read(&response)) Fail(stream->Finish().error_message());
    }
  }
  PrintFigure("threads_with_10000_waiting", static_cast<double>(target.Status("Threads")));
  PrintFigure("mb_with_10000_waiting", target.MemoryMb());
}

void MeasureManyInstances(const Settings& settings) {
  Target target(settings);
  target.PutRole(StagesRole("Stages"));
  target.CreateInstances("Stages", 0, 1'000);
  const Cost few = RunOnRandomInstances(target, 1'000);
  PrintCost("Think step, 1,000 instances", few);

  const double mb_before = target.StoreFileMb();
  target.CreateInstances("Stages", 1'000, 1'000'000);
  PrintFigure("file_bytes_an_instance", target.StoreFileMb() - mb_before);
  PrintFigure("start_seconds", absl::ToDoubleSeconds(target.Restart()));
  const Cost many = RunOnRandomInstances(target, 1'000'000);
  PrintCost("Think step, 1,000,000 instances", many);
  PrintFigure("million_step_cpu", many.cpu / few.cpu);

  int next = 0;
  target.Measure(Requests<v1::GetInstanceRequest, v1::GetInstanceResponse>(
      "InstanceService/GetInstance", kAgents, absl::InfiniteDuration(), [&](auto& request) {
        request.set_name(absl::StrCat("Stages-", next));
        return next++ < 300'000;
      }));
  PrintFigure("mb_after_reading_300000", target.MemoryMb());
  PrintFigure("store_mb", target.StoreFileMb());
}

void MeasureLargeStates(const Settings& settings) {
  Target target(settings);
  for (const int variables : {10, 1'000, 10'000}) {
    const std::string role = absl::StrCat("Wide", variables);
    target.PutRole(StagesRole(role, variables));
    target.CreateInstances(role, 0, kAgents);
    PrintCost(absl::StrCat("Think step, ", variables, " variables"),
              target.RunSteps("Think", role, kAgents, kSpell));
  }
  for (const int entries : {100, 10'000, 100'000}) {
    const std::string role = absl::StrCat("Keyed", entries);
    target.PutRole(KeyedRole(role, entries));
    target.CreateInstances(role, 0, kFewAgents);
    PrintCost(absl::StrCat("Think step, ", entries, " entries, 16 agents"),
              target.RunSteps("Think", role, kFewAgents, kSpell));
  }
}

void MeasureContention(const Settings& settings) {
  Target target(settings);
  target.PutRole(StagesRole("Stages"));
  target.CreateInstances("Stages", 0, 1);
  const std::jthread hard([&] {
    Drive(target.channels(), Requests<v1::PlanRequest, v1::PlanResponse>(
                                 "PlannerService/Plan", 16, 2 * kSpell, [](auto& request) {
                                   request.set_role_name("Endless");
                                   request.mutable_options()->set_effort(INT64_MAX);
                                   request.mutable_options()->mutable_time_limit()->set_seconds(2);
                                   return true;
                                 }));
  });
  const Cost plans = target.Measure(Requests<v1::PlanRequest, v1::PlanResponse>(
      "PlannerService/Plan", 1, kSpell, [](auto& request) {
        absl::SleepFor(absl::Milliseconds(1));  // Leaves the processors to the hard searches.
        request.set_role_name("Soldier");
        return true;
      }));
  PrintFigure("easy_plan_p99_ms", plans.p99 / 1000);
  PrintFigure("easy_step_p99_ms", target.RunSteps("Think", "Stages", 1, kSpell).p99 / 1000);
}

}  // namespace surefoot::bench
