#include "client/cli/scenarios/simulator.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "client/cli/scenarios/scripts.h"
#include "client/cli/scenarios/simulated_instance.h"
#include "client/cli/terminal/interrupt.h"
#include "client/cli/terminal/words.h"
#include "planner/base/error.h"
#include "planner/semantics/messages.h"

namespace surefoot::cli {
namespace {

constexpr absl::Time kStart = absl::FromUnixSeconds(946'684'800);  // The year 2000.
constexpr size_t kMostRunsAndSteps = 10'000;
constexpr size_t kLastStepsNamed = 6;

SearchLimits UntilInterrupted() {
  return {.interrupt = [](int64_t) { return Interrupted() ? Limit::kCancelled : Limit::kNone; }};
}

absl::StatusOr<State> InitialState(const Case& test) {
  SUREFOOT_ASSIGN_OR_RETURN(const auto world, World::Create(test.world->shared_role(),
                                                            FromMessage(test.situation.objects())));
  State state(world);
  SUREFOOT_ASSIGN_OR_RETURN(const Changes given, ReadReport(test.situation.state(), *world));
  state.Apply(given);
  return state;
}

// One case: its instance, its agent and the outside world.
class Simulation {
 public:
  Simulation(const Case& test, const State& initial)
      : test_(test),
        planner_(std::make_unique<Planner>(initial.shared_world())),
        scripts_(test),
        instance_(initial, kStart),
        own_(initial) {}

  absl::StatusOr<RunRecord> Play() && {
    ApplyUpdatesThatAreDue();
    SUREFOOT_TRY(test_.call == CallKind::kServe ? Serve() : RunOnce());
    SUREFOOT_TRY(refusal_);
    record_.result.clear_state();
    WriteState(instance_.state(), *record_.result.mutable_state());
    if (instance_.run() == nullptr) {
      WriteStatus(*instance_.StandingAt(now_), record_.status);
    } else {
      record_.status.set_code(v1::STATUS_CODE_RUNNING);
      record_.status.set_reason("a run is live when `until` has passed");
    }
    return std::move(record_);
  }

 private:
  struct BodyEnds {
    int step;
    Call call;         // In the instance's world.
    const Body* body;  // Null if it has been stopped.
  };
  using Happening = std::variant<Event::Kind, BodyEnds>;

  absl::Time NextUpdateTime() const {
    return next_update_ < test_.later.size() ? kStart + test_.later[next_update_].after
                                             : absl::InfiniteFuture();
  }

  void ApplyUpdatesThatAreDue() {
    while (refusal_.ok() && NextUpdateTime() <= now_) {
      const absl::Status status = Update(test_.later[next_update_++]);
      if (status.ok()) continue;
      refusal_ = absl::FailedPreconditionError(absl::StrCat("the update after ",
                                                            absl::FormatDuration(now_ - kStart),
                                                            " is refused: ", status.message()));
    }
  }

  const World& world() const { return instance_.state().world(); }

  // The case's values, as the instance numbers them now. The error is for an object that it lacks.
  absl::StatusOr<Changes> InInstance(const Changes& changes) const {
    StateMap named;
    WriteChanges(changes, *test_.world, named);
    return ReadReport(named, world());
  }

  absl::Status Update(const LaterUpdate& update) {
    const std::shared_ptr<const World> before = instance_.state().shared_world();
    SUREFOOT_TRY(instance_.AddObjects(update.added, now_));
    SUREFOOT_ASSIGN_OR_RETURN(const Changes changes, InInstance(update.changes));
    if (!changes.empty()) instance_.Update(changes, now_);
    SUREFOOT_TRY(instance_.RemoveObjects(update.removed, now_));
    if (&world() != before.get()) {
      planner_ = std::make_unique<Planner>(instance_.state().shared_world());
      own_.MoveTo(instance_.state().shared_world());
      std::erase_if(unreported_, [&](Slot slot) { return world().IsRemoved(slot); });
    } else if (changes.empty()) {
      return absl::OkStatus();
    }
    // It outdates whatever the agent had yet to report of the same variables.
    for (const Change& change : changes) unreported_.erase(change.slot);
    const Run* run = instance_.run();
    if (run != nullptr && run->HeedsChanges()) Post(Event::Changed());
    return absl::OkStatus();
  }

  // Moves the clock to `time` or to an earlier update. False if `until` passes first, if neither
  // ever comes, or if an update is refused.
  bool PassTimeToward(absl::Time time) {
    time = std::min(time, NextUpdateTime());
    if (time == absl::InfiniteFuture()) return false;
    const absl::Time end = kStart + test_.until;
    now_ = std::clamp(time, now_, end);
    ApplyUpdatesThatAreDue();
    return time <= end && refusal_.ok();
  }

  // The worker has no `on_doubt` hook, so it is given no doubt.
  absl::Time DueTime() const {
    const StandingPtr standing = instance_.StandingAt(now_);
    return standing->code == v1::STATUS_CODE_IN_DOUBT ? absl::InfiniteFuture() : standing->due;
  }

  absl::Status Serve() {
    size_t runs = 0;
    while (instance_.run() == nullptr && PassTimeToward(DueTime())) {
      if (DueTime() > now_) continue;
      if (++runs + record_.rows.size() > kMostRunsAndSteps) return NeverRests();
      SUREFOOT_TRY(RunOnce());
    }
    return absl::OkStatus();
  }

  absl::Status NeverRests() const {
    std::string text =
        absl::StrCat("it has not come to rest after ", kMostRunsAndSteps, " runs and steps");
    const auto last = std::span(record_.rows).last(std::min(record_.rows.size(), kLastStepsNamed));
    for (const v1::StepResult& row : last) {
      absl::StrAppend(&text, &row == last.data() ? ", the last being " : ", ", StepName(row));
    }
    if (now_ > kStart) text += "; if that is meant, give it an `until` that comes sooner";
    return absl::ResourceExhaustedError(text);
  }

  v1::Start StartMessage() {
    v1::Start start;
    Report(*start.mutable_state());
    start.set_omit_final_state(true);
    start.set_max_replans(test_.max_replans);
    start.mutable_options()->set_strategy(test_.strategy);
    start.mutable_options()->set_max_goals(test_.max_goals);
    if (test_.steps)
      start.mutable_steps()->mutable_steps()->Add(test_.steps->begin(), test_.steps->end());
    if (test_.call == CallKind::kServe) SetWorkerDefaults(start);
    return start;
  }

  // Leaves the run live only if `until` passes.
  absl::Status RunOnce() {
    const v1::RunMode mode =
        test_.call == CallKind::kHandle ? v1::RUN_MODE_HANDLE : v1::RUN_MODE_THINK;
    SUREFOOT_TRY(instance_.Open(StartMessage(), mode, test_.call == CallKind::kServe, now_));
    agenda_.clear();
    Post(Event::Begin());
    while (instance_.run() != nullptr) {
      if (Interrupted()) return absl::CancelledError("interrupted");
      if (agenda_.empty()) return absl::InternalError("the run waits for nothing");
      if (!PassTimeToward(agenda_.begin()->first)) break;
      if (agenda_.begin()->first > now_) continue;
      Happening next = std::move(agenda_.extract(agenda_.begin()).mapped());
      if (const auto* ends = std::get_if<BodyEnds>(&next)) {
        SUREFOOT_ASSIGN_OR_RETURN(next, Reply(*ends));
      }
      SUREFOOT_TRY(CarryOut(instance_.Take({std::get<Event::Kind>(std::move(next)), now_})));
    }
    return absl::OkStatus();
  }

  void Post(Event::Kind event, absl::Duration delay = absl::ZeroDuration()) {
    agenda_.emplace(now_ + delay, std::move(event));
  }

  absl::Status CarryOut(const Transition& transition) {
    std::erase_if(agenda_, [&](const auto& entry) {
      const auto* timed_out = std::get_if<Event::TimedOut>(std::get_if<Event::Kind>(&entry.second));
      return timed_out != nullptr && !transition.run.Awaits(timed_out->timer);
    });
    for (const v1::ServiceMessage& message : transition.messages) SUREFOOT_TRY(Receive(message));
    for (const Timer& timer : transition.timers) Post(Event::TimedOut{timer.id}, timer.delay);
    if (transition.proceed) Post(Event::Proceed());
    if (transition.plan) {
      SUREFOOT_ASSIGN_OR_RETURN(
          Itinerary found,
          MakeItinerary(*planner_, instance_.state(), *transition.plan, UntilInterrupted()));
      Post(Event::Planned{std::make_shared<const Itinerary>(std::move(found))});
    }
    if (!transition.ending) return absl::OkStatus();
    record_.elapsed = now_ - kStart;
    return transition.ending->status;
  }

  // The rest is the agent.

  absl::Status Receive(const v1::ServiceMessage& message) {
    SUREFOOT_ASSIGN_OR_RETURN(const Changes changes, ReadReport(message.changes(), world()));
    for (const auto& [slot, value] : changes) {
      if (!unreported_.contains(slot)) own_.Set(slot, value);
    }
    if (message.has_result()) record_.result = message.result();
    if (message.has_step_result()) return NoteRow(message.step_result());
    if (message.has_run_action()) return StartBody(message.run_action());
    if (message.has_stop_action()) StopBody(message.stop_action().step());
    if (message.has_measure()) {
      const auto answer = std::make_shared<v1::AgentMessage>();
      Report(*answer->mutable_measurement()->mutable_state());
      Post(Event::AgentSent{answer});
    }
    return absl::OkStatus();
  }

  absl::Status StartBody(const v1::RunAction& order) {
    SUREFOOT_ASSIGN_OR_RETURN(const Call call, CallOf(order, world()));
    SUREFOOT_ASSIGN_OR_RETURN(const Call scripted, CallOf(order, *test_.world));
    const Body& body = scripts_.NextBody(scripted);
    agenda_.emplace(now_ + body.takes, BodyEnds{order.step(), call, &body});
    return absl::OkStatus();
  }

  // One that ends at this very moment is not stopped.
  void StopBody(int step) {
    const auto running = std::ranges::find_if(agenda_, [&](const auto& entry) {
      const auto* ends = std::get_if<BodyEnds>(&entry.second);
      return ends != nullptr && ends->step == step && entry.first > now_;
    });
    if (running == agenda_.end()) return;
    agenda_.erase(running);
    agenda_.emplace(now_, BodyEnds{.step = step});
  }

  absl::StatusOr<Event::Kind> Reply(const BodyEnds& ends) {
    const auto answer = std::make_shared<v1::AgentMessage>();
    v1::ActionResult& result = *answer->mutable_action_result();
    result.set_step(ends.step);
    if (ends.body == nullptr) {
      result.set_outcome(v1::OUTCOME_STOPPED);
    } else {
      Changes effects = EffectsOf(*ends.body, ends.call, own_);
      if (ends.body->changes) {
        SUREFOOT_ASSIGN_OR_RETURN(effects, InInstance(effects));
      }
      for (const Change& change : effects) SetOwn(change);
      result.set_outcome(ends.body->failure ? v1::OUTCOME_FAILED : v1::OUTCOME_SUCCEEDED);
      result.set_error(ends.body->failure.value_or(""));
    }
    Report(*result.mutable_state());
    return Event::AgentSent{answer};
  }

  absl::Status NoteRow(const v1::StepResult& row) {
    record_.rows.push_back(row);
    record_.row_times.push_back(now_ - kStart);
    if (!BodyHasReplied(row)) return absl::OkStatus();
    SUREFOOT_ASSIGN_OR_RETURN(const Call call, CallOf(row, *test_.world));
    Changes external;
    Changes own;
    for (const Change& change : scripts_.Meanwhile(call)) {
      (world().VariableOf(change.slot).external ? external : own).push_back(change);
    }
    SUREFOOT_ASSIGN_OR_RETURN(own, InInstance(own));
    for (const Change& change : own) SetOwn(change);
    return Update({.changes = std::move(external)});
  }

  void SetOwn(const Change& change) {
    own_.Set(change.slot, change.value);
    unreported_.insert(change.slot);
  }

  void Report(StateMap& report) {
    for (const Slot slot : std::exchange(unreported_, {})) {
      report[world().SlotName(slot)] = ToMessage(own_.Get(slot));
    }
  }

  const Case& test_;
  std::unique_ptr<const Planner> planner_;
  Scripts scripts_;
  SimulatedInstance instance_;
  absl::Time now_ = kStart;
  size_t next_update_ = 0;
  absl::Status refusal_;  // Of one of those updates, which ends the case.
  // What is to happen to the live run. Things at one time keep their order.
  std::multimap<absl::Time, Happening> agenda_;

  State own_;  // The agent's, which outlives its runs as the world does.
  std::set<Slot> unreported_;
  RunRecord record_;
};

}  // namespace

absl::StatusOr<v1::Plan> Simulator::Plan(const Scenario& /*scenario*/, const Case& test) {
  v1::PlanOptions options;
  options.set_strategy(test.strategy);
  options.set_max_goals(test.max_goals);
  SUREFOOT_ASSIGN_OR_RETURN(const PlanOrder order, ReadPlanOrder(options, *test.world, nullptr));
  SUREFOOT_ASSIGN_OR_RETURN(const State state, InitialState(test));
  SUREFOOT_ASSIGN_OR_RETURN(Itinerary found, MakeItinerary(Planner(state.shared_world()), state,
                                                           order, UntilInterrupted()));
  return std::move(found.plan);
}

absl::StatusOr<RunRecord> Simulator::Run(const Scenario& /*scenario*/, const Case& test) {
  SUREFOOT_ASSIGN_OR_RETURN(const State state, InitialState(test));
  return Simulation(test, state).Play();
}

}  // namespace surefoot::cli
