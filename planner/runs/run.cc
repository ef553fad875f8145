#include "planner/runs/run.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/assert.h"
#include "planner/base/error.h"
#include "planner/runs/effects.h"
#include "planner/runs/remembering.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/rounding.h"

namespace surefoot {
namespace {

absl::Status AgentGone() {
  return Error(v1::ERROR_REASON_RUN_INTERRUPTED,
               "the agent's side of the stream ended before the run did");
}

absl::Status Unexpected(absl::string_view message) {
  return Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE, message);
}

// The step that is out under this timer, or null.
const Dispatch* TimedBy(TimerId id, const Run& run) {
  for (const auto& [step, dispatch] : run.steps_out) {
    if (dispatch->timer == id) return dispatch.get();
  }
  return nullptr;
}

}  // namespace

Run::Run(RunSpec what)
    : spec(std::make_shared<const RunSpec>(std::move(what))), rows(spec->header.mode()) {}

Run Run::Recover(v1::Run header, int plans, const v1::Doubt* dispatch) {
  Run run(RunSpec{.header = std::move(header), .omit_final_state = true, .recovered = true});
  run.recorded = true;
  run.plans = plans;
  run.replans = std::max(plans - 1, 0);
  if (dispatch != nullptr) {
    run.phase = Phase::kActing;
    run.steps_taken = dispatch->step();
    run.steps_out[dispatch->step()] =
        std::make_shared<Dispatch>(Dispatch{.record = *dispatch, .plan = run.replans});
  }
  return run;
}

bool Run::Awaits(TimerId id) const {
  const bool waits = phase == Phase::kMeasuring || phase == Phase::kBetweenSteps ||
                     phase == Phase::kWaiting || cancelled;
  return (waits && id == agent_timer) || TimedBy(id, *this) != nullptr;
}

bool Run::HeedsChanges() const {
  return phase == Phase::kWaiting || std::ranges::any_of(steps_out, [](const auto& out) {
           return out.second->interruptible && out.second->stop_reason.empty();
         });
}

Transition Advance(const Run& run, const InstanceFacts& instance, const Event& event) {
  Transition transition{.run = run};
  if (transition.run.phase == Run::Phase::kEnded) return transition;
  transition.run.unsent.insert(instance.changed.begin(), instance.changed.end());
  if (event.agent_gone) transition.run.stop = AgentGone();
  transition.run.progress.disturbed |= instance.disturbed || !instance.changed.empty();
  TransitionBuilder(transition, instance, event.time).Take(event);
  SUREFOOT_ASSERT(transition.records || !transition.state);
  SUREFOOT_ASSERT(transition.ending.has_value() == (transition.run.phase == Run::Phase::kEnded));
  SUREFOOT_ASSERT(transition.run.steps_out.empty() !=
                  (transition.run.phase == Run::Phase::kActing));
  return transition;
}

void TransitionBuilder::Take(const Event& event) {
  if (instance_.previous != nullptr && &instance_.previous->world() != &world()) {
    FollowObjects(*instance_.previous);
  }
  if (!spec_.recovered) RegroundGoals();
  // An agent's report is judged together with what others have changed.
  if (!std::holds_alternative<Event::AgentSent>(event.kind)) JudgeChanges();
  if (event.cancelled) On(Event::Cancel());
  if (run_.phase != Run::Phase::kEnded) std::visit([&](const auto& kind) { On(kind); }, event.kind);
  StoreMemory();
}

void TransitionBuilder::On(const Event::Begin& /*event*/) {
  SUREFOOT_ASSERT(run_.plans == 0 && !run_.recorded);
  run_.pursuits.resize(goals().size());
  if (spec_.record_idle_run) Record();
  if (!spec_.agent_has_state) {
    state().ForEach([&](Slot slot, const Value&) { run_.unsent.insert(slot); });
  }
  ApplyReading(spec_.first_report);
  if (!memory_.empty()) {
    if (!spec_.brings_goals) ForgetWhatIsGone(world(), declared_goals(), memory_);
    run_.confirmed_step |= Reconcile(state(), declared_goals(), memory_);
    Expire();
  }
  v1::ServiceMessage& first = Send();
  if (!spec_.agent_has_state && !world().role().vocabulary.types.empty()) {
    WriteAllObjects(world(), *first.mutable_objects());
  }
  v1::Started& started = *first.mutable_started();
  started.set_run_id(spec_.header.id());
  started.set_role_version(spec_.header.role_version());
  OrderPlan(spec_.order.steps);
}

void TransitionBuilder::On(const Event::Planned& event) {
  if (run_.phase != Run::Phase::kPlanning) return;
  const bool unclaimed = spec_.claims_by_record && !run_.recorded;
  // The write may have been another run's, which has taken these very steps.
  if (unclaimed && run_.progress.disturbed && !event.itinerary->steps.empty()) {
    Record();
    run_.alarm = nullptr;
    return OrderPlan(spec_.order.steps);
  }
  AdoptPlan(event.itinerary);
  Continue();
  if (unclaimed && run_.phase != Run::Phase::kEnded) Record();
}

void TransitionBuilder::On(const Event::Proceed& /*event*/) {
  if (run_.phase == Run::Phase::kBetweenSteps) Continue();
}

void TransitionBuilder::On(const Event::Changed& /*event*/) {
  if (run_.phase == Run::Phase::kWaiting) AskToMeasure();
}

void TransitionBuilder::On(const Event::AgentSent& event) {
  const v1::AgentMessage& message = *event.message;
  absl::Status accepted;
  if (message.has_measurement()) {
    accepted = Accept(message.measurement());
  } else if (message.has_action_result()) {
    accepted = Accept(message.action_result());
  } else if (message.has_report()) {
    accepted = AcceptMidStep(message.report());
  } else if (message.has_start()) {
    accepted = Unexpected("the agent sent a second Start; a stream is one run");
  } else {
    accepted = Unexpected("the agent sent an empty message");
  }
  if (!accepted.ok()) Interrupt(accepted);
}

void TransitionBuilder::On(const Event::AgentDone& /*event*/) {
  run_.stop = AgentGone();
  if (awaits_answer() || run_.phase == Run::Phase::kWaiting) Interrupt(run_.stop);
}

void TransitionBuilder::On(const Event::TimedOut& event) {
  if (!run_.Awaits(event.timer)) return;
  if (run_.cancelled) {
    End();
  } else if (const Dispatch* late = TimedBy(event.timer, run_)) {
    const Action& action = ActionOf(late->call);
    const std::string lateness =
        absl::StrCat(" did not finish within ", absl::FormatDuration(action.timeout));
    // Nobody need resolve its doubt, which is when any other step's failure counts.
    if (action.idempotent && spec_.served) CountMiss({late->call, "it" + lateness});
    Fail(v1::FAILURE_TIMED_OUT, absl::StrCat("`", CallText(late->record), "`", lateness));
  } else if (run_.phase == Run::Phase::kWaiting) {
    AskToMeasure();
  } else if (run_.phase == Run::Phase::kMeasuring) {
    Fail(v1::FAILURE_TIMED_OUT, absl::StrCat("the agent did not answer Measure within ",
                                             absl::FormatDuration(spec_.measure_timeout)));
  } else {
    Fail(v1::FAILURE_TIMED_OUT, "the agent stopped reading the stream");
  }
}

void TransitionBuilder::On(const Event::Interrupt& event) { Interrupt(event.cause); }

void TransitionBuilder::On(const Event::WindDown& event) {
  run_.stop = event.cause;
  if (!awaits_answer()) Interrupt(event.cause);
}

// Like the next one, it changes nothing unless the message is a valid answer to what was asked.
absl::Status TransitionBuilder::Accept(const v1::Measurement& measurement) {
  if (run_.phase != Run::Phase::kMeasuring) {
    return Unexpected("the agent sent a Measurement, but no Measure was waiting for one");
  }
  SUREFOOT_ASSIGN_OR_RETURN(Changes report, ReadReportOfAgent(measurement.state()));
  ApplyReading(std::move(report));
  Measured();
  return absl::OkStatus();
}

absl::Status TransitionBuilder::Accept(const v1::ActionResult& result) {
  if (run_.steps_out.empty()) {
    return Unexpected("the agent sent an ActionResult, but no RunAction was waiting for one");
  }
  if (!run_.steps_out.contains(result.step())) {
    return Unexpected(absl::StrCat("the ActionResult is for step ", result.step(), ", but step ",
                                   run_.steps_out.begin()->first,
                                   " is out; repeat RunAction.step in it"));
  }
  SUREFOOT_TRY(CheckOutcome(result.outcome()));
  if (result.outcome() == v1::OUTCOME_STOPPED) {
    SUREFOOT_TRY(CheckMayStop(ActionOf(run_.steps_out.at(result.step())->call)));
  }
  SUREFOOT_TRY(CheckOutput(result.output()));
  SUREFOOT_ASSIGN_OR_RETURN(Changes report, ReadReportOfAgent(result.state()));
  BodyEnded(result, std::move(report));
  return absl::OkStatus();
}

absl::Status TransitionBuilder::AcceptMidStep(const v1::Measurement& measurement) {
  if (run_.steps_out.empty()) return Unexpected("the agent sent a report, but no body is out");
  SUREFOOT_ASSIGN_OR_RETURN(Changes report, ReadReportOfAgent(measurement.state()));
  TakeMidStepReport(std::move(report));
  return absl::OkStatus();
}

// For a report that follows no body.
void TransitionBuilder::ApplyReading(Changes report) {
  RoundToExpected(state(), memory_, report);
  RoundToState(state(), report);
  ApplyReport(report);
}

void TransitionBuilder::ApplyReport(const Changes& report) {
  for (const Change& change : report) {
    run_.unsent.erase(change.slot);
    if (state().Get(change.slot) == change.value) continue;
    if (!out_.state) out_.state = instance_.state;
    out_.state->Set(change.slot, change.value);
    out_.changes.push_back(change);
    run_.progress.moved = true;
    Record();
  }
}

void TransitionBuilder::StoreMemory() {
  if (memory_.SharesWith(instance_.memory)) return out_.memory.reset();
  out_.memory = memory_;
  Record();
}

// Adds a message, which brings the agent up to date.
v1::ServiceMessage& TransitionBuilder::Send() {
  out_.messages.reserve(2);  // Most events have two, and moving one is not cheap.
  v1::ServiceMessage& message = out_.messages.emplace_back();
  if (run_.agents_world) TellOfObjects(message);
  if (run_.unsent.empty()) return message;
  for (const Slot slot : std::exchange(run_.unsent, {})) {
    (*message.mutable_changes())[world().SlotName(slot)] = ToMessage(state().Get(slot));
  }
  return message;
}

TimerId TransitionBuilder::SetTimer(absl::Duration delay) {
  const TimerId id{++run_.timers_set};
  out_.timers.push_back({id, delay});
  return id;
}

// Returns the records for this event. A run's header, plan and refusals are written with its first
// records, so a run that changes nothing is never stored.
RunRecords& TransitionBuilder::Record() {
  if (!out_.records) out_.records.emplace();
  if (!run_.recorded) {
    run_.recorded = true;
    out_.records->header = spec_.header;
    if (run_.itinerary) RecordPlan();
    v1::RunResult refused;
    std::exchange(run_.unrecorded_rows, ResultRows(v1::RUN_MODE_HANDLE)).WriteTo(refused);
    out_.records->steps.assign(refused.steps().begin(), refused.steps().end());
  }
  return *out_.records;
}

void TransitionBuilder::RecordPlan() {
  RunRecords& records = Record();
  records.plan = {run_.itinerary, &run_.itinerary->plan};
  records.plan_index = plan_index();
}

}  // namespace surefoot
