// The inside of Advance, shared by run.cc and the files run_*.cc.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "planner/runs/commitments.h"
#include "planner/runs/holdups.h"
#include "planner/runs/run.h"
#include "planner/runs/suspensions.h"

namespace surefoot {

inline constexpr char kRunWasCancelled[] = "the run was cancelled";

// Builds one transition, and lives no longer.
class TransitionBuilder {
 public:
  TransitionBuilder(Transition& out, const InstanceFacts& instance, absl::Time now)
      : out_(out),
        run_(out.run),
        spec_(*run_.spec),
        instance_(instance),
        now_(now),
        memory_(instance.memory) {}

  void Take(const Event& event);

 private:
  // What comes in and goes out (run.cc).
  void On(const Event::Begin& event);
  void On(const Event::Planned& event);
  void On(const Event::Proceed& event);
  void On(const Event::Changed& event);
  void On(const Event::AgentSent& event);
  void On(const Event::AgentDone& event);
  void On(const Event::TimedOut& event);
  void On(const Event::Interrupt& event);
  void On(const Event::WindDown& event);
  absl::Status Accept(const v1::Measurement& measurement);
  absl::Status Accept(const v1::ActionResult& result);
  absl::Status AcceptMidStep(const v1::Measurement& measurement);
  void ApplyReading(Changes report);
  void ApplyReport(const Changes& report);
  void StoreMemory();
  v1::ServiceMessage& Send();
  TimerId SetTimer(absl::Duration delay);
  RunRecords& Record();
  void RecordPlan();

  // Ordering plans, and following what steps find out (run_plans.cc).
  void OrderPlan(std::shared_ptr<const std::vector<Call>> steps);
  void AdoptPlan(std::shared_ptr<const Itinerary> itinerary);
  bool may_replan() const { return run_.replans < spec_.max_replans; }
  void ReplanOrEnd();
  void ReplanFreely();
  void Replan();
  void AwaitObservations(const Dispatch& dispatch);
  bool FollowObservations();
  bool RestOfPlanWorks() const;
  bool KnowsAllItObserves(const Call& call) const;

  // Objects that come and go (run_objects.cc).
  void FollowObjects(const State& before);
  bool HasRemovedObject(const Call& call) const;
  bool PlanHasLostObjects();
  void TellOfObjects(v1::ServiceMessage& message);
  absl::StatusOr<Changes> ReadReportOfAgent(const StateMap& report) const;

  // Taking steps (run_steps.cc).
  void Continue();
  void AskToMeasure();
  void Measured();
  void TakeStep(size_t position);
  std::optional<std::string> WhyRefused(const Call& call, const Changes& predicted) const;
  const Memory::Entry* FindStepDoneSincePlan(const Call& call) const;
  void MarkTaken(size_t position);
  void RefuseStep(size_t position, absl::string_view reason);
  void DispatchBody(size_t position, Changes predicted);
  absl::Status GiveKey(Dispatch& dispatch);
  void Publish(v1::StepResult row);
  void PublishDoubt(v1::StepResult row, const Dispatch& dispatch);

  // What became of a body (run_outcomes.cc).
  void BodyEnded(const v1::ActionResult& result, Changes report);
  void BodySucceeded(v1::StepResult row);
  void BodyFailed(v1::StepResult row, const v1::ActionResult& result);
  void BodyStopped(v1::StepResult row);
  void RememberUnfinished(bool new_key);
  void TakeInChanges();
  void CountMiss(const Miss& miss);
  void JudgeSuspects();
  void Expire();

  // Reports that stop the plan (run_alarms.cc).
  void JudgeChanges();
  void NoteRecentStep();
  Changes PredictedByLastAction() const;
  void JudgeInvariants(const Movement& movement);
  bool LeavesInvariantBroken();
  void Raise(v1::Failure failure, std::string message);
  void StopPlan();

  // Goals that come, go and open (run_goals.cc).
  void RegroundGoals();
  void NumberGoals(const std::vector<Goal>& model);
  void TakeOnGoals(const Itinerary& itinerary);
  const Commitments& commitments() const;
  Scalar Truth(const Goal& goal, const State& in) const;
  bool IsMet(const Goal& goal) const { return Truth(goal, state()).is_true(); }
  void CommitToPlannedGoals();
  bool WatchesGoal(const Goal& goal) const;
  void JudgeNewObjects();
  void JudgeOpenings(const Movement& movement);
  bool AnswersObservation(const Goal& goal, const Changes& changes) const;
  void Open(int goal, const State& in, const char* how);
  bool OpenedGoalOutranksPlan() const;
  const Goal* FindMissedCriticalGoal() const;
  // What the plan predicted: before the step that was dispatched last, and with all that were.
  struct Forecast {
    State before_last;
    State now;
  };
  const Forecast& forecast() const;
  bool PlanAccountsFor(int goal) const;

  // Stopping the bodies that are out (run_stopping.cc).
  void On(const Event::Cancel& event);
  void TakeMidStepReport(Changes report);
  bool BodiesWillReach(const Goal& goal, const State& from) const;
  void StopBodies(const std::string& reason);

  // After an alarm, if it may not replan (run_restoring.cc).
  void RestoreAndEnd();
  std::optional<size_t> FindWayToRestore(const std::vector<bool>& restores) const;

  // Steps that must wait (run_waiting.cc).
  std::optional<size_t> ChooseStep(std::vector<v1::Wait>& waits) const;
  std::vector<GoalPart> UndoneBy(const Changes& predicted) const;
  bool PutsOffUndoing(size_t position, Holdups& holdups) const;
  void Wait(std::vector<v1::Wait> waits);
  bool PendingStepsMayReach(int goal, const State& expected) const;

  // Judging goals and ending (run_ending.cc).
  void JudgeEmptyPlan();
  void JudgeGoals();
  bool LeftDownWhatNoPlanKeeps() const;
  void NoteFailure(v1::Failure failure, std::string message);
  void Fail(v1::Failure failure, absl::string_view message, absl::Status status = {});
  void Interrupt(const absl::Status& cause);
  void Succeed();
  void End(absl::Status status = {});
  void RecordEnd(const v1::RunResult& result, const absl::Status& status);
  std::vector<int> OpenPursuits() const;
  bool AllGoalsHold() const;

  // Saying how it ended (run_result.cc).
  v1::RunResult MakeResult(bool all_goals_hold) const;
  void WriteGoalOutcomes(v1::RunResult& result) const;
  void WriteOutlook(Ending& ending) const;

  const State& state() const { return out_.state ? *out_.state : instance_.state; }
  const World& world() const { return instance_.state.world(); }
  const std::vector<Goal>& declared_goals() const { return GoalsOf(spec_.order.query, world()); }
  const std::vector<Goal>& goals() const {
    return run_.ground.numbered ? *run_.ground.numbered : declared_goals();
  }
  const Action& ActionOf(const Call& call) const { return world().role().actions[call.action]; }
  bool thinks() const { return spec_.header.mode() == v1::RUN_MODE_THINK; }
  bool awaits_answer() const {
    return run_.phase == Run::Phase::kMeasuring || run_.phase == Run::Phase::kActing;
  }
  const std::vector<Call>& steps() const { return run_.itinerary->steps; }
  bool steps_remain() const { return run_.progress.next < steps().size(); }
  // The calls that this run's plans do without.
  std::vector<Call> GivenUp() const {
    return spec_.served ? SharedGiveUps(world(), memory_) : run_.misses.given_up();
  }
  // Whether the run itself has changed anything since it ordered its plan.
  bool has_moved() const {
    return run_.progress.moved || !memory_.SharesWith(run_.progress.memory);
  }
  int plan_index() const { return run_.plans > 0 ? run_.plans - 1 : 0; }

  Transition& out_;
  Run& run_;
  const RunSpec& spec_;
  const InstanceFacts& instance_;
  const absl::Time now_;
  Memory memory_;
  bool just_measured_ = false;      // This event is a Measurement.
  bool at_rest_ = false;            // It ends because its plan has nothing that could start now.
  std::vector<v1::Wait> waits_;     // If it ends as waiting, for what.
  std::vector<int> arrived_goals_;  // Those of new objects, until they are judged.
  // Made when they are first asked for.
  mutable std::optional<Commitments> commitments_;
  mutable std::optional<Forecast> forecast_;
};

}  // namespace surefoot
