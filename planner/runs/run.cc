#include "planner/runs/run.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/roles/evaluate.h"
#include "planner/runs/doubts.h"
#include "planner/runs/drift.h"
#include "planner/runs/error.h"
#include "planner/runs/renumbering.h"
#include "planner/runs/times.h"

namespace surefoot {
namespace {

// A dispatch is stored and sent whole.
constexpr size_t kMaxDispatchBytes = 1 << 20;

absl::Status AgentGone() {
  return Error(v1::ERROR_REASON_RUN_INTERRUPTED,
               "the agent's side of the stream ended before the run did");
}

// The same itinerary, numbered for `world`.
std::shared_ptr<const Itinerary> MovedTo(std::shared_ptr<const Itinerary> itinerary,
                                         const std::shared_ptr<const World>& world) {
  if (itinerary->world == world) return itinerary;
  auto moved = std::make_shared<Itinerary>(*itinerary);
  Renumbering(*itinerary->world, *world).Apply(moved->steps);
  moved->world = world;
  return moved;
}

absl::Status Unexpected(absl::string_view message) {
  return Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE, message);
}

absl::Status CheckActionResult(const v1::ActionResult& result, const v1::Doubt& dispatch) {
  if (result.step() != dispatch.step()) {
    return Unexpected(absl::StrCat("the ActionResult is for step ", result.step(), ", but step ",
                                   dispatch.step(), " is out; repeat RunAction.step in it"));
  }
  if (result.outcome() == v1::OUTCOME_UNSPECIFIED || !v1::Outcome_IsValid(result.outcome())) {
    return Error(v1::ERROR_REASON_INVALID_REQUEST,
                 "ActionResult.outcome must be SUCCEEDED, FAILED or UNKNOWN");
  }
  return CheckOutput(result.output());
}

}  // namespace

Run::Run(RunSpec spec, State state)
    : spec_(std::move(spec)), state_(std::move(state)), rows_(spec_.header.mode()) {
  progress_.pursuits.resize(goals().size());
}

template <typename Handler>
Effects Run::Handle(const Moment& moment, Handler handler) {
  previous_ = progress_;
  previous_rows_ = rows_.size();
  overwritten_.clear();
  moment_ = moment;
  if (moment.agent_gone) progress_.stop = AgentGone();
  if (progress_.phase != Phase::kEnded) handler();
  return std::exchange(effects_, {});
}

void Run::Undo() {
  progress_ = previous_;
  rows_.Truncate(previous_rows_);
  state_.Apply(overwritten_);
}

Effects Run::Begin(const Moment& moment) {
  return Handle(moment, [&] {
    WriteTime(moment.now, *spec_.header.mutable_start_time());
    if (spec_.record_idle_run) Record();
    if (!spec_.agent_has_state) {
      state_.ForEach([&](Slot slot, const Value&) { progress_.unsent.insert(slot); });
    }
    ApplyReport(spec_.first_report);
    v1::Started& started = *Send().mutable_started();
    started.set_run_id(spec_.header.id());
    started.set_role_version(spec_.header.role_version());
    effects_.plan = spec_.order;
  });
}

Effects Run::OnItinerary(std::shared_ptr<const Itinerary> itinerary, const Moment& moment) {
  return Handle(moment, [&] {
    if (progress_.phase == Phase::kPlanning) {
      Follow(MovedTo(std::move(itinerary), state_.shared_world()));
    }
  });
}

Effects Run::Proceed(const Moment& moment) {
  return Handle(moment, [&] {
    if (progress_.phase == Phase::kBetweenSteps) Advance();
  });
}

Effects Run::OnAgentMessage(const v1::AgentMessage& message, const Moment& moment) {
  return Handle(moment, [&] {
    if (const absl::Status accepted = Accept(message); !accepted.ok()) Abort(accepted);
  });
}

Effects Run::OnAgentDone(const Moment& moment) {
  return Handle(moment, [&] {
    progress_.stop = AgentGone();
    if (awaits_answer()) Abort(progress_.stop);
  });
}

Effects Run::OnTimeout(const Moment& moment) {
  return Handle(moment, [&] {
    if (progress_.phase == Phase::kMeasuring) {
      Abandon(v1::FAILURE_TIMED_OUT, absl::StrCat("the agent did not answer Measure within ",
                                                  absl::FormatDuration(spec_.measure_timeout)));
    } else if (progress_.phase == Phase::kBetweenSteps) {
      Abandon(v1::FAILURE_TIMED_OUT, "the agent stopped reading the stream");
    } else if (progress_.phase == Phase::kActing) {
      const absl::Duration timeout = world().role().actions[step_at_hand().action].timeout;
      Abandon(v1::FAILURE_TIMED_OUT,
              absl::StrCat("`", world().CallName(step_at_hand()), "` did not finish within ",
                           absl::FormatDuration(timeout)));
    }
  });
}

Effects Run::Cancel(const Moment& moment) {
  return Handle(moment, [&] { Abandon(v1::FAILURE_CANCELLED, kCancelledMessage); });
}

Effects Run::Interrupt(const absl::Status& cause, const Moment& moment) {
  return Handle(moment, [&] { Abort(cause); });
}

Effects Run::WindDown(const absl::Status& cause, const Moment& moment) {
  return Handle(moment, [&] {
    progress_.stop = cause;
    if (!awaits_answer()) Abort(cause);
  });
}

void Run::OnOutsideChange(Change change) {
  progress_.unsent.insert(change.slot);
  state_.Set(change.slot, std::move(change.value));
}

void Run::OnMoreObjects(std::shared_ptr<const World> world) {
  const State old = std::exchange(state_, State(std::move(world)));
  const Renumbering renumber(old.world(), state_.world());
  old.ForEach([&](Slot slot, const Value& value) { state_.Set(renumber(slot), value); });
  for (const Slot slot : std::exchange(progress_.unsent, {})) {
    progress_.unsent.insert(renumber(slot));
  }
  progress_.misses.Renumber(renumber);
  if (progress_.itinerary) {
    progress_.itinerary = MovedTo(progress_.itinerary, state_.shared_world());
  }
  if (progress_.dispatch) {
    auto dispatch = std::make_shared<Dispatch>(*progress_.dispatch);
    renumber.Apply(dispatch->predicted);
    renumber.Apply(dispatch->before);
    progress_.dispatch = std::move(dispatch);
  }
}

void Run::Follow(std::shared_ptr<const Itinerary> itinerary) {
  for (const int goal : itinerary->upkeep_goals) {
    progress_.pursuits[goal] = std::max(progress_.pursuits[goal], Pursuit::kUpkeep);
  }
  for (int rank = 0; rank < itinerary->plan.goals_size(); ++rank) {
    if (itinerary->plan.goals(rank).verdict() == v1::VERDICT_PLANNED) {
      progress_.pursuits[itinerary->ranked_goals[rank]] = Pursuit::kPlanned;
    }
  }
  *Send().mutable_plan() = itinerary->plan;
  progress_.itinerary = std::move(itinerary);
  progress_.next = 0;
  ++progress_.plans;
  if (progress_.recorded) RecordPlan();
  if (steps_remain()) return Advance();
  JudgeEmptyPlan();
}

// Changes nothing unless the message is the valid answer to what was asked.
absl::Status Run::Accept(const v1::AgentMessage& message) {
  if (message.has_measurement()) {
    if (progress_.phase != Phase::kMeasuring) {
      return Unexpected("the agent sent a Measurement, but no Measure was waiting for one");
    }
    const absl::StatusOr<Changes> report = ReadAgentReport(message.measurement().state(), world());
    SUREFOOT_TRY(report.status());
    ApplyReport(*report);
    Measured();
    return absl::OkStatus();
  }
  if (message.has_action_result()) {
    if (progress_.phase != Phase::kActing) {
      return Unexpected("the agent sent an ActionResult, but no RunAction was waiting for one");
    }
    const v1::ActionResult& result = message.action_result();
    SUREFOOT_TRY(CheckActionResult(result, progress_.dispatch->record));
    const absl::StatusOr<Changes> report = ReadAgentReport(result.state(), world());
    SUREFOOT_TRY(report.status());
    BodyEnded(result, *report);
    return absl::OkStatus();
  }
  return Unexpected(message.has_start() ? "the agent sent a second Start; a stream is one run"
                                        : "the agent sent an empty message");
}

void Run::Advance() {
  if (!steps_remain()) return thinks() ? AskToMeasure() : End();
  if (!progress_.stop.ok()) return Abort(progress_.stop);
  if (thinks() && world().role().actions[step_at_hand().action].guarded()) return AskToMeasure();
  TakeStep();
}

void Run::AskToMeasure() {
  progress_.phase = Phase::kMeasuring;
  WriteDuration(spec_.measure_timeout, *Send().mutable_measure()->mutable_timeout());
  effects_.answer_within = spec_.measure_timeout;
}

void Run::Measured() {
  progress_.misses.Settle(state_);
  if (!steps_remain()) return JudgeGoals();
  if (!progress_.stop.ok()) return Abort(progress_.stop);
  TakeStep();
}

// Checks the guard of the step at hand against the real state, and dispatches or refuses it.
void Run::TakeStep() {
  const Call& call = step_at_hand();
  Changes predicted = Predict(call, state_);
  if (!IsStale(call, state_, predicted)) return DispatchBody(call, std::move(predicted));

  const bool skipped = thinks() && !goals().empty() && AllGoalsHold();
  v1::StepResult row;
  row.set_step(progress_.finished_steps + 1);
  WriteCall(call, world(), row);
  row.set_status(skipped ? v1::STEP_STATUS_SKIPPED : v1::STEP_STATUS_PRECONDITION_STALE);
  row.set_message(Clipped(WhyStale(call, state_, predicted), kMaxMessageBytes));
  row.set_plan(progress_.plans - 1);
  WriteTime(moment_.now, *row.mutable_start_time());
  NoteFailure(v1::FAILURE_PRECONDITION_STALE,
              absl::StrCat("`", CallText(row), "` was not run: ", row.message()));
  Publish(std::move(row));

  if (skipped) return Succeed();
  if (thinks()) return ReplanOrEnd();
  if (!steps_remain()) return End();
  progress_.phase = Phase::kBetweenSteps;
  effects_.proceed = true;
  effects_.answer_within = spec_.measure_timeout;
}

void Run::DispatchBody(const Call& call, Changes predicted) {
  const Action& action = world().role().actions[call.action];
  auto dispatch = std::make_shared<Dispatch>();
  v1::Doubt& record = dispatch->record;
  record.set_run_id(spec_.header.id());
  record.set_step(progress_.finished_steps + 1);
  record.set_request_id(spec_.header.request_id());
  WriteCall(call, world(), record);
  record.set_idempotent(action.idempotent);
  WriteTime(moment_.now, *record.mutable_dispatch_time());
  for (const auto& [slot, value] : predicted) {
    if (value != state_.Get(slot)) dispatch->before.push_back({slot, state_.Get(slot)});
    if (world().VariableOf(slot).external) continue;
    (*record.mutable_predicted())[world().SlotName(slot)] = ToMessage(value);
  }
  dispatch->predicted = std::move(predicted);
  if (record.ByteSizeLong() > kMaxDispatchBytes) {
    return Abort(Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                       absl::StrCat("`", CallText(record), "` would assign over 1 MiB of state")));
  }
  if (const v1::Doubt* predecessor = FindPredecessor(record, moment_.doubts)) {
    record.set_idempotency_key(predecessor->idempotency_key());
    Record().forget_doubt = *predecessor;
  } else {
    record.set_idempotency_key(absl::StrCat(record.run_id(), "-", record.step()));
  }

  v1::RunAction& message = *Send().mutable_run_action();
  message.set_step(record.step());
  WriteCall(call, world(), message);
  message.set_idempotency_key(record.idempotency_key());
  WriteDuration(action.timeout, *message.mutable_timeout());
  *message.mutable_predicted() = record.predicted();

  Record().dispatch = {dispatch, &record};
  progress_.dispatch = std::move(dispatch);
  progress_.phase = Phase::kActing;
  effects_.answer_within = action.timeout;
}

void Run::BodyEnded(const v1::ActionResult& result, const Changes& report) {
  const Call& call = step_at_hand();
  const bool succeeded = result.outcome() == v1::OUTCOME_SUCCEEDED;
  const v1::Doubt& record = progress_.dispatch->record;
  v1::StepResult row =
      DispatchedRow(record, progress_.plans - 1,
                    succeeded ? v1::STEP_STATUS_EXECUTED : v1::STEP_STATUS_ACTION_FAILED);
  WriteDuration(moment_.now - ReadTime(record.dispatch_time()), *row.mutable_duration());
  row.set_message(Clipped(result.error(), kMaxMessageBytes));
  row.set_output(result.output());
  WriteDrift(progress_.dispatch->predicted, report, state_, row);
  ApplyReport(report);

  const std::string detail = row.message().empty() ? "" : absl::StrCat(": ", row.message());
  if (result.outcome() == v1::OUTCOME_UNKNOWN) {
    NoteFailure(v1::FAILURE_STEP_IN_DOUBT,
                absl::StrCat("the outcome of `", CallText(row), "` is unknown", detail));
    DoubtBody(std::move(row));
    return End();
  }

  Changes unmoved = std::exchange(progress_.dispatch, nullptr)->before;
  if (!succeeded) {
    NoteFailure(v1::FAILURE_ACTION_FAILED, absl::StrCat("`", CallText(row), "` failed", detail));
  }
  Publish(std::move(row));
  if (thinks() && !succeeded) {
    progress_.misses.Settle(state_);
    progress_.misses.Count(call, world().role());
    return ReplanOrEnd();
  }
  if (spec_.max_replans > 0) {
    const auto moved = [&](const Change& old) { return state_.Get(old.slot) != old.value; };
    unmoved.erase(std::remove_if(unmoved.begin(), unmoved.end(), moved), unmoved.end());
    progress_.misses.Suspect(call, std::move(unmoved));
  }
  Advance();
}

void Run::ApplyReport(const Changes& report) {
  for (const Change& change : report) {
    progress_.unsent.erase(change.slot);
    if (state_.Get(change.slot) == change.value) continue;
    overwritten_.push_back({change.slot, state_.Get(change.slot)});
    state_.Set(change.slot, change.value);
    effects_.state.push_back(change);
    Record();
  }
}

// Finishes the step at hand.
void Run::Publish(v1::StepResult row) {
  ++progress_.finished_steps;
  ++progress_.next;
  rows_.Add(row);
  *Send().mutable_step_result() = row;
  Record().steps.push_back(std::move(row));
}

void Run::DoubtBody(v1::StepResult row) {
  Record().keep_doubt = {.doubt = std::exchange(progress_.dispatch, nullptr)->record};
  row.set_status(v1::STEP_STATUS_IN_DOUBT);
  Publish(std::move(row));
}

// Adds a message, which brings the agent up to date.
v1::ServiceMessage& Run::Send() {
  v1::ServiceMessage& message = effects_.messages.emplace_back();
  for (const Slot slot : std::exchange(progress_.unsent, {})) {
    (*message.mutable_changes())[world().SlotName(slot)] = ToMessage(state_.Get(slot));
  }
  return message;
}

// Makes this an event that is stored. The first such brings what was put off until now.
RunRecords& Run::Record() {
  if (!effects_.records) effects_.records.emplace();
  if (!std::exchange(progress_.recorded, true)) {
    effects_.records->header = spec_.header;
    if (progress_.itinerary) RecordPlan();
  }
  return *effects_.records;
}

void Run::RecordPlan() {
  RunRecords& records = Record();
  records.plan = {progress_.itinerary, &progress_.itinerary->plan};
  records.plan_index = progress_.plans - 1;
}

}  // namespace surefoot
