#include "tests/runs/random_run.h"

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/roles/check_role.h"
#include "planner/runs/run.h"

namespace surefoot::testing {
namespace {

constexpr int kVariables = 3;
constexpr int kActions = 4;
constexpr int kRange = 5;

// Variable i is named `xi`. Absent is unknown.
using Numbers = std::array<std::optional<int64_t>, kVariables>;

std::string VariableName(int variable) { return absl::StrCat("x", variable); }

// If `x[read] < bound` or `>= bound`, then `x[written] += step`. The invariant is `x0 >= 1`.
struct SimpleAction {
  bool conditional;
  bool below;
  int read;
  int bound;
  int written;
  int step;

  bool guarded() const { return conditional || written == 0; }

  bool Allowed(const Numbers& x) const {
    if (conditional && (!x[read] || (*x[read] < bound) != below)) return false;
    if (written != 0 || !x[0]) return true;
    return *x[0] >= 1 ? *x[0] + step >= 1 : step >= 0;
  }
};

class Player {
 public:
  explicit Player(const Chooser& choose) : choose_(choose) {}

  RandomRunReport Play() {
    Begin();
    for (int events = 0; !over_ && events < 200; ++events) {
      while (choose_(4) == 3) ChangeFromOutside();
      NextEvent();
    }
    if (!over_) Take(Event::Cancel());
    Require(over_, "a cancelled run ends");
    Require(out_ == 0, "every dispatch gets a row");
    return report_;
  }

 private:
  v1::Role MakeRole() {
    v1::Role role;
    role.set_name("Random");
    role.add_invariants("x0 >= 1");
    for (int i = 0; i < kVariables; ++i) {
      stored_[i] = choose_(kRange);
      v1::Variable& variable = *role.add_state();
      variable.set_name(VariableName(i));
      variable.mutable_initial()->set_int_value(*stored_[i]);
    }
    for (int i = 0; i < kActions; ++i) {
      const SimpleAction& simple =
          actions_.emplace_back(SimpleAction{choose_(3) > 0, choose_(2) == 0, choose_(kVariables),
                                             choose_(kRange), choose_(kVariables), choose_(5) - 2});
      v1::Action& action = *role.add_actions();
      action.set_name(std::string(1, static_cast<char>('a' + i)));
      if (simple.conditional) {
        action.set_precondition(
            absl::StrCat(VariableName(simple.read), simple.below ? " < " : " >= ", simple.bound));
      }
      if (choose_(4) == 3) {  // An earlier run left a doubt, which was resolved as not run.
        v1::Doubt& doubt = doubts_.emplace_back(KeptDoubt{.resolved = true}).doubt;
        doubt.set_action(action.name());
        doubt.set_idempotency_key("old-" + action.name());
      }
      action.set_postcondition(absl::StrCat(VariableName(simple.written), " += ", simple.step));
    }
    v1::Goal& goal = *role.add_goals();
    goal.set_name("goal");
    goal.set_condition("x1 >= 3");
    return role;
  }

  void Begin() {
    const std::shared_ptr<const World> world = World::Create(CheckRole(MakeRole()).role).value();
    thinks_ = choose_(2) == 0;
    v1::Start start;
    if (thinks_) start.set_max_replans(choose_(4));
    const Numbers reported = MakeReport(*start.mutable_state());
    const v1::RunMode mode = thinks_ ? v1::RUN_MODE_THINK : v1::RUN_MODE_HANDLE;
    run_.emplace(ReadStart(start, mode, *world, nullptr, {}).value());
    previous_ = state_.emplace(world);
    truth_ = stored_;
    Believe(start.state(), reported);
    CarryOut(Decide(Event::Begin()));
  }

  Numbers MakeReport(StateMap& report) {
    Numbers values;
    for (int i = 0; i < kVariables; ++i) {
      if (choose_(3) != 2) continue;
      v1::Value& value = report[VariableName(i)];
      if (choose_(8) != 7) value.set_int_value(values[i].emplace(choose_(kRange)));
    }
    return values;
  }

  void Believe(const StateMap& report, const Numbers& values) {
    for (int i = 0; i < kVariables; ++i) {
      if (report.count(VariableName(i)) > 0) truth_[i] = agent_[i] = values[i];
    }
  }

  void ChangeFromOutside() {
    const int variable = choose_(kVariables);
    truth_[variable] = stored_[variable] = choose_(kRange);
    const Slot slot = state_->world().SlotOf(variable, {});
    state_->Set(slot, Value::Int(*truth_[variable]));
    changed_.push_back(slot);
  }

  void NextEvent() {
    switch (choose_(40)) {
      case 39:
        return Take(Event::Cancel());
      case 38:
        return Take(Event::TimedOut{TimerId(run_->timers_set - choose_(2))});
      case 37:
        return Take(Event::AgentDone());
      case 36:
        return Take(Event::WindDown{absl::UnavailableError("stopping")});
      case 35:
        return SendSomethingWrong();
      default:
        if (proceeding_) return Take(Event::Proceed());
        return planning_ ? GivePlan() : Answer();
    }
  }

  void GivePlan() {
    auto itinerary = std::make_shared<Itinerary>();
    for (int steps = 8 - choose_(9); steps > 0; --steps) {
      itinerary->steps.push_back({choose_(kActions)});
    }
    itinerary->ranked_goals = {0};
    itinerary->plan.add_goals()->set_verdict(static_cast<v1::Verdict>(1 + choose_(6)));
    planning_ = false;
    Take(Event::Planned{itinerary});
  }

  void Answer() {
    v1::AgentMessage message;
    StateMap report;
    const Numbers values = MakeReport(report);
    if (out_ == 0) {
      *message.mutable_measurement()->mutable_state() = report;
    } else {
      constexpr std::array kOutcomes = {v1::OUTCOME_SUCCEEDED, v1::OUTCOME_FAILED,
                                        v1::OUTCOME_UNKNOWN};
      message.mutable_action_result()->set_step(out_);
      message.mutable_action_result()->set_outcome(kOutcomes[std::max(0, choose_(12) - 9)]);
      *message.mutable_action_result()->mutable_state() = report;
    }
    LoseRaces(Sent(message));
    Believe(report, values);
    just_measured_ = message.has_measurement();
    CarryOut(Decide(Sent(message)));
  }

  void SendSomethingWrong() {
    v1::AgentMessage message;
    v1::ActionResult& result = *message.mutable_action_result();
    result.set_step(out_);
    result.set_outcome(v1::OUTCOME_SUCCEEDED);
    (*result.mutable_state())["x0"].set_int_value(kRange);  // Must not be applied.
    switch (choose_(5)) {
      case 0:
        result.set_step(out_ + 1);
        break;
      case 1:
        result.clear_outcome();
        break;
      case 2:
        (*result.mutable_state())["x1"].set_string_value("text");
        break;
      case 3:
        (*result.mutable_state())["undeclared"].set_int_value(1);
        break;
      default:
        message.mutable_start();
    }
    const Transition transition = Decide(Sent(message));
    Require(transition.ending && !transition.ending->status.ok(), "a wrong message is an error");
    CarryOut(transition);
  }

  static Event::Kind Sent(const v1::AgentMessage& message) {
    return Event::AgentSent{std::make_shared<const v1::AgentMessage>(message)};
  }

  Transition Decide(const Event::Kind& event) const {
    return Advance(*run_, {*state_, doubts_, changed_, memory_, &*previous_}, {.kind = event});
  }

  // Sometimes drops the transition, because an outside update was stored before its records.
  void LoseRaces(const Event::Kind& event) {
    while (choose_(6) == 5) {
      Decide(event);
      ChangeFromOutside();
    }
  }

  void Take(const Event::Kind& event) {
    LoseRaces(event);
    CarryOut(Decide(event));
  }

  static std::optional<int64_t> NumberOf(const Value& value) {
    return value.known() ? std::optional(value.as_int()) : std::nullopt;
  }

  void CarryOut(const Transition& transition) {
    run_ = transition.run;
    if (transition.state) state_ = transition.state;
    if (transition.memory) memory_ = *transition.memory;
    if (transition.records) rows_stored_ += std::ssize(transition.records->steps);
    previous_ = state_;
    changed_.clear();
    x0_in_question_ |= truth_[0] && *truth_[0] < 1;
    Require(transition.changes.empty() || transition.records, "a change of state is recorded");
    for (const auto& [slot, value] : transition.changes) stored_[slot.variable()] = NumberOf(value);
    Require(stored_ == truth_, "the store has what was reported, and nothing else");
    for (const v1::ServiceMessage& message : transition.messages) {
      for (const auto& [name, value] : message.changes()) {
        agent_[name[1] - '0'] = NumberOf(FromMessage(value).value());
      }
      Require(agent_ == truth_, "every message brings the agent up to date");
      Require(thinks_ || !message.has_measure(), "the handle never measures");
      if (message.has_step_result()) CheckRow(message.step_result(), transition);
      if (message.has_run_action()) CheckDispatch(message.run_action(), transition);
    }
    just_measured_ = false;
    planning_ |= transition.plan.has_value();
    if (!transition.messages.empty()) proceeding_ = transition.proceed;
    over_ = transition.ending.has_value();
  }

  void CheckDispatch(const v1::RunAction& sent, const Transition& transition) {
    const SimpleAction& action = actions_[sent.action()[0] - 'a'];
    Require(action.Allowed(truth_), "no body is dispatched on a false guard");
    Require(!thinks_ || !action.guarded() || just_measured_, "Think measures before a guard");
    Require(transition.records && transition.run.steps_out.contains(sent.step()),
            "a dispatch is stored");
    Require(out_ == 0 && sent.step() == rows_ + 1, "steps are dispatched once, in order");
    const bool inherits = std::erase_if(doubts_, [&](const KeptDoubt& kept) {
                            return kept.doubt.action() == sent.action();
                          }) > 0;
    Require(!inherits || sent.idempotency_key() == "old-" + sent.action(),
            "a doubt hands on its key");
    Require(transition.records && inherits != transition.records->forget_doubts.empty(),
            "a doubt that has handed on its key is forgotten");
    x0_in_question_ |= action.written == 0;
    out_ = sent.step();
    ++report_.dispatched;
  }

  void CheckRow(const v1::StepResult& row, const Transition& transition) {
    Require(row.step() == ++rows_, "rows are numbered in order");
    Require(transition.run.recorded ? rows_stored_ >= rows_ : report_.dispatched == 0,
            "a row is stored, unless the run is idle");
    if (row.status() == v1::STEP_STATUS_IN_DOUBT) {
      Require(transition.records && !transition.records->keep_doubts.empty(), "a doubt is stored");
      ++report_.doubted;
    }
    if (std::exchange(out_, 0) == 0) {
      Require(x0_in_question_ || !actions_[row.action()[0] - 'a'].Allowed(truth_),
              "only a stale step is refused");
      ++report_.refused;
    }
  }

  void Require(bool kept, const char* promise) {
    if (!kept && report_.broken_promise.empty()) report_.broken_promise = promise;
  }

  const Chooser& choose_;
  std::vector<SimpleAction> actions_;
  std::vector<KeptDoubt> doubts_;
  std::optional<Run> run_;
  std::optional<State> state_;
  Memory memory_;
  std::optional<State> previous_;  // As of the last transition.
  std::vector<Slot> changed_;      // From outside, since then.
  Numbers truth_;                  // From reports and outside updates.
  Numbers stored_;                 // From the machine's records and outside updates.
  Numbers agent_;                  // From the agent's own reports and the machine's messages.
  bool thinks_ = false;
  bool planning_ = false;
  bool proceeding_ = false;
  bool just_measured_ = false;
  bool over_ = false;
  int out_ = 0;  // The step whose body is out.
  // The invariant has been false, or a step has assigned its variable. Steps may then be refused
  // for reasons that unruly_world.h judges.
  bool x0_in_question_ = false;
  int rows_ = 0;
  int64_t rows_stored_ = 0;
  RandomRunReport report_;
};

}  // namespace

RandomRunReport PlayRandomRun(const Chooser& choose) { return Player(choose).Play(); }

}  // namespace surefoot::testing
