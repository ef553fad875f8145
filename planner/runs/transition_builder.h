// The inside of Advance, shared by run.cc, run_steps.cc and run_ending.cc.

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "planner/runs/run.h"

namespace surefoot {

// Builds one transition, and lives no longer.
class TransitionBuilder {
 public:
  TransitionBuilder(Transition& out, const InstanceFacts& instance, absl::Time now)
      : out_(out), run_(out.run), spec_(*run_.spec), instance_(instance), now_(now) {}

  void On(const Event::Begin& event);
  void On(const Event::Planned& event);
  void On(const Event::Proceed& event);
  void On(const Event::AgentSent& event);
  void On(const Event::AgentDone& event);
  void On(const Event::TimedOut& event);
  void On(const Event::Cancel& event);
  void On(const Event::Interrupt& event);
  void On(const Event::WindDown& event);

 private:
  // What comes in and goes out (run.cc).
  absl::Status Accept(const v1::Measurement& measurement);
  absl::Status Accept(const v1::ActionResult& result);
  void ApplyReport(const Changes& report);
  v1::ServiceMessage& Send();
  TimerId SetTimer(absl::Duration delay);
  RunRecords& Record();
  void RecordPlan();

  // Taking steps (run_steps.cc).
  void GoToNextStep();
  void AskToMeasure();
  void Measured();
  void TakeStep();
  void RefuseStep(const Call& call, const Changes& predicted);
  void DispatchBody(const Call& call, Changes predicted);
  void BodyEnded(const v1::ActionResult& result, const Changes& report);
  void Publish(v1::StepResult row);
  void PublishDoubt(v1::StepResult row, const Dispatch& dispatch);

  // Judging and ending (run_ending.cc).
  void JudgeEmptyPlan();
  void JudgeGoals();
  void NoteFailure(v1::Failure failure, std::string message);
  void ReplanOrEnd();
  void Fail(v1::Failure failure, absl::string_view message, absl::Status status = {});
  void Interrupt(const absl::Status& cause);
  void Succeed();
  void End(absl::Status status = {});
  void RecordEnd(const v1::RunResult& result, const absl::Status& status);
  void WriteThinkResult(v1::RunResult& result) const;
  std::vector<std::string> OpenPursuits() const;
  bool AllGoalsHold() const;

  const State& state() const { return out_.state ? *out_.state : instance_.state; }
  const World& world() const { return instance_.state.world(); }
  const std::vector<Goal>& goals() const { return GoalsOf(spec_.order.query, world()); }
  const Action& ActionOf(const Call& call) const { return world().role().actions[call.action]; }
  bool thinks() const { return spec_.header.mode() == v1::RUN_MODE_THINK; }
  bool awaits_answer() const {
    return run_.phase == Run::Phase::kMeasuring || run_.phase == Run::Phase::kActing;
  }
  bool steps_remain() const { return run_.next < run_.itinerary->steps.size(); }
  const Call& next_step() const { return run_.itinerary->steps[run_.next]; }
  int plan_index() const { return run_.plans > 0 ? run_.plans - 1 : 0; }

  Transition& out_;
  Run& run_;
  const RunSpec& spec_;
  const InstanceFacts& instance_;
  const absl::Time now_;
};

}  // namespace surefoot
