// Workers: a full queue, many instances that wait, and the time from an approval to its body.

#include <grpcpp/grpcpp.h>

#include <functional>
#include <random>

#include "surefoot/v1/instance_service.grpc.pb.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "surefoot/v1/run_service.pb.h"
#include "tests/bench/service/callers.h"
#include "tests/bench/service/target.h"

namespace surefoot::bench {
namespace {

constexpr int kConcurrency = 64;
constexpr int kApprovals = 1'000;
constexpr absl::Duration kIdleSpell = absl::Seconds(30);

// Each instance comes to wait with a pending step and a stored timer.
constexpr char kApproval[] = R"(
name: Approval
state: {stage: 1, approved: {type: bool, external: true}, paid: false}
goals: [{name: paid, condition: paid}]
actions:
  - {name: ask, observes: [approved], within: 72h}
  - {name: pay, precondition: approved, postcondition: paid = true}
)";

// A worker whose bodies do as predicted.
class Worker {
 public:
  Worker(const Channel& channel, const std::string& role, const std::vector<std::string>& actions)
      : stream_(v1::PlannerService::Stub(channel).Work(&context_)) {
    v1::WorkRequest opening;
    v1::AgentFrame& frame = *opening.add_frames();
    frame.set_channel(1);
    frame.mutable_serve()->set_concurrency(kConcurrency);
    v1::ServedRole& served = *frame.mutable_serve()->add_roles();
    served.set_name(role);
    served.mutable_actions()->Add(actions.begin(), actions.end());
    stream_->Write(opening);
  }
  ~Worker() { context_.TryCancel(); }

  // Works until so many runs have ended.
  void Finish(int runs) {
    for (v1::WorkResponse packet; runs > 0;) {
      if (!stream_->Read(&packet)) Fail("Work failed: " + stream_->Finish().error_message());
      v1::WorkRequest replies;
      for (const v1::ServiceFrame& frame : packet.frames()) {
        if (frame.end().code() != 0) Fail("a run went wrong: " + frame.end().message());
        if (frame.has_end()) --runs;
        Answer(frame, replies);
      }
      if (!replies.frames().empty()) stream_->Write(replies);
    }
  }

  int64_t bodies() const { return bodies_; }
  absl::Time last_body() const { return last_body_; }

 private:
  void Answer(const v1::ServiceFrame& frame, v1::WorkRequest& replies) {
    const v1::ServiceMessage& message = frame.message();
    if (!frame.has_assignment() && !message.has_measure() && !message.has_run_action()) return;
    v1::AgentFrame& reply = *replies.add_frames();
    reply.set_channel(frame.channel());
    v1::AgentMessage& answer = *reply.mutable_message();
    if (frame.has_assignment()) {
      answer.mutable_start()->set_state_etag(frame.assignment().instance().etag());
      answer.mutable_start()->set_omit_final_state(true);
    } else if (message.has_measure()) {
      answer.mutable_measurement();
    } else {
      ++bodies_;
      last_body_ = absl::Now();
      answer.mutable_action_result()->set_step(message.run_action().step());
      answer.mutable_action_result()->set_outcome(v1::OUTCOME_SUCCEEDED);
      *answer.mutable_action_result()->mutable_state() = message.run_action().predicted();
    }
  }

  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::WorkRequest, v1::WorkResponse>> stream_;
  int64_t bodies_ = 0;
  absl::Time last_body_;
};

// Prints and returns the steps a second.
double Drain(Target& target, const std::string& label, Worker& worker, int instances) {
  const absl::Time start = absl::Now();
  const absl::Duration cpu = target.Cpu();
  worker.Finish(instances);
  const auto steps = static_cast<double>(worker.bodies());
  const double rate = steps / absl::ToDoubleSeconds(absl::Now() - start);
  PrintFigure(label + "_steps_a_second", rate);
  PrintFigure(label + "_step_cpu_us", absl::ToDoubleMicroseconds(target.Cpu() - cpu) / steps);
  return rate;
}

// Think is given instances that are not in memory either.
void MeasureQueue(const Settings& settings, int instances) {
  constexpr int kForThink = 100 * kConcurrency;
  Target target(settings);
  target.PutRole(StagesRole("Stages"));
  target.PutRole(StagesRole("Queued"));
  target.CreateInstances("Stages", 0, kForThink);
  target.CreateInstances("Queued", 0, instances, /*stage=*/0);
  target.Restart();
  int next = 0;
  const Cost think = target.RunSteps(
      "Think", "Stages", kConcurrency, absl::Seconds(3),
      [&](int agent) { return (next++ / kConcurrency * kConcurrency + agent) % kForThink; },
      /*request_ids=*/false);
  PrintCost("Think step, 64 agents", think);

  std::vector<std::string> actions;
  for (int step = 1; step <= Agent::kSteps; ++step) actions.push_back(absl::StrCat("step", step));
  Worker worker(target.channels().front(), "Queued", actions);
  PrintFigure("drain_over_think", Drain(target, "drain", worker, instances) / think.rate);
}

void MeasureApprovals(Target& target, Worker& worker, int instances) {
  v1::InstanceService::Stub stub(target.channels().back());
  Samples times;
  for (int i = 0; i < kApprovals; ++i) {
    v1::UpdateInstanceRequest request;
    request.set_name(absl::StrCat("Approval-", int64_t{i} * instances / kApprovals));
    (*request.mutable_state())["approved"].set_bool_value(true);
    grpc::ClientContext context;
    v1::UpdateInstanceResponse response;
    const absl::Time start = absl::Now();
    if (!stub.UpdateInstance(&context, request, &response).ok()) Fail("an approval failed");
    worker.Finish(1);
    if (worker.last_body() < start) Fail("an approval led to no body");
    times.Add(worker.last_body() - start);
    absl::SleepFor(absl::Milliseconds(2));
  }
  PrintFigure("approval_to_body_p50_ms", times.Percentile(50) / 1000);
  PrintFigure("approval_to_body_p99_ms", times.Percentile(99) / 1000);
}

void MeasureWaiting(const Settings& settings, int instances) {
  Target target(settings);
  target.PutRole(kApproval);
  target.CreateInstances("Approval", 0, instances);
  {
    Worker worker(target.channels().front(), "Approval", {"ask", "pay"});
    Drain(target, "ask", worker, instances);
  }
  PrintFigure("mb_after_asking", target.MemoryMb());
  PrintFigure("start_seconds", absl::ToDoubleSeconds(target.Restart()));

  Worker worker(target.channels().front(), "Approval", {"ask", "pay"});
  const absl::Duration cpu = target.Cpu();
  absl::SleepFor(kIdleSpell);
  PrintFigure("idle_percent_of_a_core", 100 * absl::FDivDuration(target.Cpu() - cpu, kIdleSpell));
  PrintFigure("idle_mb", target.MemoryMb());
  MeasureApprovals(target, worker, instances);

  const auto list = [&](const char* label, v1::StatusCode code) {
    PrintCost(label, target.Measure(Requests<v1::ListInstancesRequest, v1::ListInstancesResponse>(
                         "InstanceService/ListInstances", 1, absl::Seconds(1), [&](auto& request) {
                           if (request.statuses().empty()) request.add_statuses(code);
                           return true;
                         })));
  };
  list("a page of the WAITING", v1::STATUS_CODE_WAITING);
  list("the STUCK, of which there are none", v1::STATUS_CODE_STUCK);
  PrintCost("the failed runs, of which there are none",
            target.Measure(Requests<v1::ListRunsRequest, v1::ListRunsResponse>(
                "RunService/ListRuns", 1, absl::Seconds(1), [](auto& request) {
                  request.set_failed(true);
                  return true;
                })));
  PrintFigure("store_mb", target.StoreFileMb());
}

}  // namespace

void MeasureWorkers(const Settings& settings) {
  const auto measure = [&](const char* name, int size, void (*scene)(const Settings&, int)) {
    if (!settings.scene.empty() && settings.scene != name) return;
    PrintFigure(absl::StrCat("\n", name, "_instances"), size);
    scene(settings, size);
  };
  measure("short-queue", 10'000, MeasureQueue);
  measure("long-queue", 100'000, MeasureQueue);
  measure("few-waiting", 100'000, MeasureWaiting);
  measure("many-waiting", 1'000'000, MeasureWaiting);
}

}  // namespace surefoot::bench
