#include "tests/runs/unruly_world.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/runs/machine_rig.h"

namespace surefoot::testing {
namespace {

constexpr int kServices = 3;
constexpr int kLeastUp = 2;
constexpr int kWanted = 3;
constexpr int kPrice = 2;
constexpr int kRuns = 8;

constexpr char kEstate[] = R"yaml(
name: Estate
types: {service: [a, b, c]}
state: {"up[service]": true, "new[service]": false, calm: true, budget: 0, bought: 0}
invariants:
  - "(up[a] ? 1 : 0) + (up[b] ? 1 : 0) + (up[c] ? 1 : 0) >= 2"
  - budget >= 0
goals:
  - {name: calm, condition: calm, priority: CRITICAL}
  - {name: up, condition: "all(up[s] for s in service)", priority: HIGH}
  - {name: current, condition: "all(new[s] for s in service)"}
  - {name: stocked, condition: bought >= 3}
actions:
  - {name: soothe, precondition: not calm, postcondition: calm = true}
  - name: stop
    parameters: {s: service}
    precondition: "up[s] and not new[s]"
    postcondition: "up[s] = false"
  - name: start
    parameters: {s: service}
    precondition: "not up[s]"
    postcondition: "up[s] = true, new[s] = true"
    max_attempts: 2
  - {name: buy, postcondition: "budget -= 2, bought += 1", max_attempts: 3}
)yaml";

struct Estate {
  int CountUp() const { return static_cast<int>(std::ranges::count(up, true)); }

  std::array<bool, kServices> up = {true, true, true};
  std::array<bool, kServices> is_new = {};
  bool calm = true;
  int64_t budget = 0;
  int64_t bought = 0;
};

std::string EntryName(const char* variable, int service) {
  return absl::StrCat(variable, "[", std::string(1, static_cast<char>('a' + service)), "]");
}

class UnrulyPlayer {
 public:
  explicit UnrulyPlayer(const Chooser& choose)
      : choose_(choose), lags_(choose(3) > 0), misbehaves_(!lags_ || choose(2) == 0) {
    past_.push_back({.budget = kPrice * (1 + choose(2 * kWanted))});
    rig_.on_message = [this](const v1::ServiceMessage& message) { Hear(message); };
  }

  UnrulyReport Play() {
    for (int run = 0; run < kRuns && report_.broken_promise.empty(); ++run) {
      while (!rig_.doubts().empty()) ResolveDoubt();
      if (choose_(6) == 0) {
        rig_.Retry();
        suspended_.clear();
      }
      PlayRun();
    }
    return report_;
  }

 private:
  const Estate& truth() const { return past_.back(); }

  void PlayRun() {
    thinks_ = choose_(4) > 0;
    v1::Start start;
    if (thinks_) start.set_max_replans(choose_(2) * choose_(5));
    start.mutable_max_wait();
    Sense(*start.mutable_state());
    Believe();
    Note(thinks_ ? "think " : "handle ", start.max_replans());
    alarmed_ = calm_opened_ = false;
    last_body_.reset();
    rig_.Start(start, thinks_ ? v1::RUN_MODE_THINK : v1::RUN_MODE_HANDLE);
    for (int events = 0; rig_.phase() != Run::Phase::kEnded; ++events) {
      if (events == 1'000) return Require(false, "a run comes to an end");
      rig_.Pass(absl::Milliseconds(1));
      rig_.phase() == Run::Phase::kActing ? AnswerBody() : AnswerMeasure();
    }
    const Ending& ending = rig_.ending();
    Note("ended: ", v1::Failure_Name(ending.failure), " ", ending.message);
    const bool succeeded = ending.failure == v1::FAILURE_UNSPECIFIED;
    Require(!succeeded || !alarmed_,
            "a run whose plan was stopped does not succeed without another");
    Require(!succeeded || !calm_opened_ || stored_.calm, "an open critical goal is no success");
    report_.held_by_lag += ending.failure == v1::FAILURE_WAITING ||
                           absl::StrContains(ending.message, "no report has shown");
  }

  // The sensors catch up by a random amount.
  void Sense(StateMap& report) {
    const int behind = static_cast<int>(past_.size() - 1 - seen_);
    seen_ += lags_ && choose_(4) > 0 ? choose_(2) * choose_(behind + 1) : behind;
    const Estate& shown = past_[seen_];
    for (int service = 0; service < kServices; ++service) {
      report[EntryName("up", service)].set_bool_value(shown.up[service]);
      report[EntryName("new", service)].set_bool_value(shown.is_new[service]);
    }
    report["calm"].set_bool_value(shown.calm);
    report["budget"].set_int_value(shown.budget);
    report["bought"].set_int_value(shown.bought);
    Note("sensed ", report.at("up[a]").bool_value(), report.at("up[b]").bool_value(),
         report.at("up[c]").bool_value(), " calm=", shown.calm, " bought=", shown.bought);
  }

  void Believe() {
    stored_ = past_[seen_];
    if (stored_.CountUp() >= kLeastUp) suspended_.clear();
  }

  // For a report during a run.
  void JudgeReport() {
    const Estate& now = past_[seen_];
    const bool soothed = last_body_ && last_body_->action() == "soothe" && last_body_in_plan_;
    const bool opened = thinks_ && stored_.calm && !now.calm && !soothed;
    const bool broken = (stored_.CountUp() >= kLeastUp && now.CountUp() < kLeastUp) ||
                        (stored_.budget >= 0 && now.budget < 0);
    calm_opened_ |= opened;
    report_.alarms += opened || broken;
    alarmed_ |= opened || broken;
    const bool too_few = stored_.CountUp() >= kLeastUp && now.CountUp() < kLeastUp;
    Believe();
    if (!too_few || !last_body_ || last_body_->arguments().empty()) return;
    if (now.up[ServiceOf(*last_body_)] != (last_body_->action() == "start")) {
      suspended_.insert(last_body_->action());
      ++report_.suspensions;
    }
  }

  void AnswerMeasure() {
    if (misbehaves_ && choose_(12) == 0) DoDamage();
    v1::AgentMessage message;
    Sense(*message.mutable_measurement()->mutable_state());
    JudgeReport();
    rig_.Send(message);
  }

  void AnswerBody() {
    const v1::RunAction body = rig_.body_out();
    v1::AgentMessage message;
    v1::ActionResult& result = *message.mutable_action_result();
    result.set_step(body.step());
    result.set_outcome(v1::OUTCOME_SUCCEEDED);
    const int mishap = misbehaves_ ? choose_(16) : -1;
    const bool takes_effect = mishap < 0 || mishap > 2;
    if (takes_effect) CallProvider(body);
    if (mishap == 1 || mishap == 2 || mishap == 3 || mishap == 4) {
      result.set_outcome(v1::OUTCOME_FAILED);
    }
    // It can know that nothing happened only if the provider has never had the key.
    result.set_new_key(mishap == 2 && !used_keys_.contains(body.idempotency_key()));
    if (mishap == 5) result.set_outcome(v1::OUTCOME_UNKNOWN);
    if (mishap == 6 || mishap == 7) DoDamage();
    if (mishap == 8 && body.action() == "start") Knock(ServiceOf(body));
    Note("outcome ", v1::Outcome_Name(result.outcome()), " mishap=", mishap);
    if (mishap == 9) return rig_.Take(Event::Interrupt{absl::UnavailableError("crashed")});
    last_body_ = body;
    last_body_in_plan_ = true;
    Sense(*result.mutable_state());
    JudgeReport();
    rig_.Send(message);
  }

  static int ServiceOf(const v1::RunAction& body) { return body.arguments(0)[0] - 'a'; }

  void CallProvider(const v1::RunAction& body) {
    if (!used_keys_.insert(body.idempotency_key()).second) {
      ++report_.dropped_keys;
      return;
    }
    Estate next = truth();
    if (body.action() == "soothe") {
      next.calm = true;
    } else if (body.action() == "buy") {
      next.budget -= kPrice;
      ++next.bought;
    } else {
      next.up[ServiceOf(body)] = body.action() == "start";
      next.is_new[ServiceOf(body)] |= body.action() == "start";
    }
    past_.push_back(next);
    Require(next.bought <= kWanted, "a provider that drops repeated keys takes effect once");
    Require(misbehaves_ || (next.CountUp() >= kLeastUp && next.budget >= 0),
            "sensors that lag let no invariant be broken");
  }

  void Knock(int service) {
    past_.push_back(truth());
    past_.back().up[service] = false;
  }

  void DoDamage() {
    if (choose_(2) == 0) return Knock(choose_(kServices));
    past_.push_back(truth());
    past_.back().calm = false;
  }

  // Whoever resolves it may be wrong about whether the body took effect.
  void ResolveDoubt() {
    constexpr std::array kResolutions = {v1::RESOLUTION_EXECUTED, v1::RESOLUTION_FAILED,
                                         v1::RESOLUTION_NOT_RUN};
    v1::ResolveStepRequest request;
    request.set_resolution(kResolutions[choose_(3)]);
    request.set_keep_unreported(true);
    const v1::Doubt& doubt = rig_.doubts().front().doubt;
    if (doubt.action() == "stop") stopped_.insert(doubt.arguments(0));
    Note("resolved ", v1::Resolution_Name(request.resolution()));
    rig_.Resolve(request);
  }

  void Hear(const v1::ServiceMessage& message) {
    if (message.has_plan()) {
      Note("plan of ", message.plan().steps_size());
      alarmed_ = last_body_in_plan_ = false;
      keys_of_plan_.clear();
    }
    if (!message.has_run_action()) return;
    const v1::RunAction& body = message.run_action();
    Note("body ", CallText(body), " ", body.idempotency_key());
    ++report_.bodies;
    Require(keys_of_plan_.insert(body.idempotency_key()).second, "a plan uses a key once");
    Require(!suspended_.contains(body.action()), "a suspended action is not dispatched");
    if (body.action() == "stop") stopped_.insert(body.arguments(0));
    if (!alarmed_) return;
    Require(thinks_ && body.action() == "start" && stopped_.contains(body.arguments(0)) &&
                !stored_.up[ServiceOf(body)],
            "after an alarm, only steps that restore start");
    ++report_.restorations;
  }

  template <typename... Pieces>
  void Note(const Pieces&... pieces) {
    absl::StrAppend(&report_.history, pieces..., "\n");
  }

  void Require(bool kept, const char* promise) {
    if (!kept && report_.broken_promise.empty()) {
      report_.broken_promise = promise;
      Note("BROKEN: ", promise);
    }
  }

  const Chooser& choose_;
  const bool lags_;
  const bool misbehaves_;
  MachineRig rig_{kEstate};

  std::vector<Estate> past_;  // The last is the present,
  size_t seen_ = 0;           // and this is the one that the sensors show.
  Estate stored_;
  std::set<std::string> used_keys_;  // At the provider.
  std::set<std::string> stopped_;    // Services that a step has ever stopped.
  std::set<std::string> suspended_;

  bool thinks_ = false;
  bool alarmed_ = false;  // Since the latest plan.
  bool calm_opened_ = false;
  std::optional<v1::RunAction> last_body_;
  bool last_body_in_plan_ = false;
  std::set<std::string> keys_of_plan_;
  UnrulyReport report_;
};

}  // namespace

UnrulyReport PlayUnrulyWorld(const Chooser& choose) { return UnrulyPlayer(choose).Play(); }

}  // namespace surefoot::testing
