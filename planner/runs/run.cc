#include "planner/runs/run.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/renumbering.h"

namespace surefoot {
namespace {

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

// Adds a message, which brings the agent up to date.
v1::ServiceMessage& Run::Send() {
  effects_.messages.reserve(2);  // Most events have two, and moving one is not cheap.
  v1::ServiceMessage& message = effects_.messages.emplace_back();
  if (progress_.unsent.empty()) return message;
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
