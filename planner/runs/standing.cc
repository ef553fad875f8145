#include "planner/runs/standing.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/expressions/reads.h"
#include "planner/runs/commitments.h"
#include "planner/runs/run.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

constexpr size_t kMaxReasonBytes = 1'000;
constexpr absl::Duration kFirstPause = absl::Seconds(1);
constexpr absl::Duration kLongestPause = absl::Minutes(5);

absl::Time RoundedDown(absl::Time time) {
  return absl::UnixEpoch() + absl::Floor(time - absl::UnixEpoch(), absl::Milliseconds(1));
}

// For the end of a wait, so that the run which follows finds the wait over.
absl::Time RoundedUp(absl::Time time) {
  return absl::UnixEpoch() + absl::Ceil(time - absl::UnixEpoch(), absl::Milliseconds(1));
}

// The pause that follows so many others.
absl::Duration Pause(int earlier) {
  constexpr int kEnoughDoublings = 16;
  return std::min(kFirstPause * (1 << std::clamp(earlier, 0, kEnoughDoublings)), kLongestPause);
}

StandingPtr Share(Standing standing) {
  return std::make_shared<const Standing>(std::move(standing));
}

// With a new code and no timers, but the same counts.
Standing Turned(const Standing& before, v1::StatusCode code, absl::string_view reason,
                absl::Time now) {
  return {.code = code,
          .since = RoundedDown(now),
          .reason = Clipped(reason, kMaxReasonBytes),
          .role_version = before.role_version,
          .setbacks = before.setbacks,
          .pauses = before.pauses,
          .cancelled = before.cancelled,
          .fenced = before.fenced};
}

Standing Ready(const Standing& before, absl::string_view reason, absl::Time now) {
  Standing ready = Turned(before, v1::STATUS_CODE_READY, reason, now);
  ready.due = ready.since;
  return ready;
}

Standing Paused(const Standing& before, absl::string_view cause, absl::Time now) {
  Standing paused = Turned(before, v1::STATUS_CODE_WAITING,
                           absl::StrCat("pausing before it is tried again: ", cause), now);
  paused.due = paused.until = RoundedUp(now + Pause(before.pauses - 1));
  v1::Wait& wait = paused.waits.emplace_back();
  wait.set_kind(v1::WAIT_KIND_PAUSE);
  WriteTime(paused.until, *wait.mutable_until());
  return paused;
}

Standing Exhausted(const Standing& before, absl::string_view cause, absl::Time now) {
  return Turned(before, v1::STATUS_CODE_STUCK,
                absl::StrCat(kMaxSetbacks, " runs in a row got nowhere; the last: ", cause), now);
}

Standing Cancelled(const Standing& before, absl::Time now) {
  return Turned(before, v1::STATUS_CODE_STUCK, "its run was cancelled; retry it to go on", now);
}

bool IsResting(const Standing& standing) {
  return !standing.cancelled &&
         (standing.code == v1::STATUS_CODE_WAITING || standing.code == v1::STATUS_CODE_STUCK ||
          standing.code == v1::STATUS_CODE_DONE);
}

const v1::Doubt* FindBlocking(std::span<const KeptDoubt> doubts) {
  for (const KeptDoubt& kept : doubts) {
    if (!kept.resolved && !kept.doubt.idempotent()) return &kept.doubt;
  }
  return nullptr;
}

std::string WaitText(const v1::Wait& wait) {
  const std::string variables = absl::StrCat("`", absl::StrJoin(wait.variables(), "`, `"), "`");
  if (wait.action().empty()) return absl::StrCat("a change to ", variables);
  if (wait.kind() == v1::WAIT_KIND_PAUSE) {
    return absl::StrCat("the end of the pause of `", CallText(wait), "`");
  }
  return absl::StrCat(variables, " after `", CallText(wait), "`");
}

bool SameWaits(const Standing& a, const Standing& b) {
  return std::ranges::equal(a.waits, b.waits, {}, &v1::Wait::SerializeAsString,
                            &v1::Wait::SerializeAsString);
}

// Decides the standing that one run leaves.
class RunJudge {
 public:
  RunJudge(const StandingPtr& before, const Run& run, const Ending& ending,
           const InstanceAfterRun& instance, const StatusClock& clock)
      : before_(before),
        run_(run),
        spec_(*run.spec),
        ending_(ending),
        instance_(instance),
        now_(clock.now),
        outdated_(spec_.header.role_version() != clock.role_version),
        counts_{.role_version = clock.role_version,
                .setbacks = ending.confirmed_step ? 0 : before->setbacks,
                .pauses = before->pauses,
                .cancelled = ending.failure == v1::FAILURE_CANCELLED,
                .fenced = before->fenced} {}

  StandingPtr Judge() {
    if (spec_.served && IsSetback()) {
      ++counts_.setbacks;
      ++counts_.pauses;
    }
    if (const v1::Doubt* doubt = FindBlocking(instance_.doubts)) return Share(InDoubt(*doubt));
    if (!LeftDoubt() && FinishHolds()) {
      return Share(Turned(counts_, v1::STATUS_CODE_FINISHED, "its role's `finish` held", now_));
    }
    if (counts_.cancelled) return Share(Cancelled(counts_, now_));
    const bool has_verdict = PlannedForItsGoals() && !IsCutShort();
    if (!has_verdict && ending_.idle && !spec_.served) return before_;
    if (outdated_ && !IsCutShort()) return Share(Ready(counts_, kNewRoleReason, now_));
    if (has_verdict ? ending_.all_goals_hold : !IsCutShort() && AllGoalsHold()) {
      const Expression* const broken = FindFalseInvariant(instance_.state);
      return Rest(broken != nullptr
                      ? Unsound(*broken)
                      : Turned(counts_, v1::STATUS_CODE_DONE, "every goal holds", now_));
    }
    if (!has_verdict || !ending_.nothing_to_do) return Share(Unfinished());
    return Rest(ending_.waits.empty() ? Stuck() : Waiting());
  }

 private:
  bool IsCutShort() const {
    return ending_.failure == v1::FAILURE_INTERRUPTED || ending_.failure == v1::FAILURE_TIMED_OUT ||
           ending_.failure == v1::FAILURE_STEP_IN_DOUBT;
  }

  // A server or a worker that stops, or is overloaded, says nothing about the instance.
  bool IsSetback() const {
    if (IsTransient(ending_.status)) return false;
    if (IsCutShort()) return true;
    return !ending_.nothing_to_do && run_.plans - run_.onward_plans > spec_.max_replans;
  }

  bool LeftDoubt() const {
    return std::ranges::any_of(instance_.doubts, [&](const KeptDoubt& kept) {
      return !kept.resolved && kept.doubt.run_id() == spec_.header.id();
    });
  }

  bool BodyMayBeRunning() const {
    return ending_.failure != v1::FAILURE_STEP_IN_DOUBT && LeftDoubt();
  }

  bool PlannedForItsGoals() const {
    return spec_.header.mode() == v1::RUN_MODE_THINK && !spec_.order.steps &&
           spec_.order.query.goals.get() == instance_.goals;
  }

  bool FinishHolds() const {
    const std::optional<Expression>& finish = instance_.state.world().role().finish;
    return finish && Evaluate(*finish, instance_.state).is_true();
  }

  bool AllGoalsHold() const {
    const std::vector<Goal>& goals =
        instance_.goals != nullptr ? *instance_.goals : instance_.state.world().role().goals;
    const Commitments commitments(instance_.memory);
    const auto holds = [&](const Goal& goal) {
      return commitments.Truth(goal, instance_.state).is_true();
    };
    if (AreGround(goals)) return std::ranges::all_of(goals, holds);
    return std::ranges::all_of(GroundGoals(goals, instance_.state.world()), holds);
  }

  // Plans keep invariants, but do not mend them.
  Standing Unsound(const Expression& invariant) const {
    const World& world = instance_.state.world();
    v1::Wait wait;
    wait.set_kind(v1::WAIT_KIND_EXTERNAL);
    for (const VariableId id : VariablesRead(invariant)) {
      const Variable& variable = world.role().vocabulary.variables[id];
      if (variable.external) wait.add_variables(variable.name);
    }
    const bool waits = !wait.variables().empty();
    Standing next = Turned(counts_, waits ? v1::STATUS_CODE_WAITING : v1::STATUS_CODE_STUCK,
                           absl::StrCat("every goal holds, but the invariant `",
                                        world.Describe(invariant), "` is false"),
                           now_);
    if (waits) next.waits.push_back(std::move(wait));
    return next;
  }

  Standing InDoubt(const v1::Doubt& doubt) const {
    Standing next =
        Turned(counts_, v1::STATUS_CODE_IN_DOUBT,
               absl::StrCat("nobody knows whether `", CallText(doubt),
                            "` ran: ", doubt.cause().empty() ? ending_.message : doubt.cause()),
               now_);
    next.due = next.since;
    if (counts_.setbacks > 1) next.due += Pause(counts_.setbacks - 2);
    if (BodyMayBeRunning()) next.due = std::max(next.due, next.since + kHold);
    return next;
  }

  // No fresh plan has said that there is nothing to do.
  Standing Unfinished() const {
    const bool setback = spec_.served && IsSetback();
    if (setback && counts_.setbacks >= kMaxSetbacks) {
      return Exhausted(counts_, ending_.message, now_);
    }
    const bool pauses = setback || (spec_.served && absl::IsResourceExhausted(ending_.status));
    if (pauses && !BodyMayBeRunning()) return Paused(counts_, ending_.message, now_);
    Standing next = Ready(counts_,
                          ending_.message.empty()
                              ? "it has changed since its last plan"
                              : absl::StrCat("its last run did not finish: ", ending_.message),
                          now_);
    // Not WAITING, which a change would cut short.
    if (BodyMayBeRunning()) next.due += std::max(kHold, Pause(counts_.setbacks - 1));
    return next;
  }

  Standing Stuck() const {
    std::string reason = ending_.message;
    for (const v1::GoalVerdict& goal : run_.itinerary->plan.goals()) {
      if (!reason.empty()) break;
      if (goal.verdict() == v1::VERDICT_ALREADY_HOLDS || goal.verdict() == v1::VERDICT_INACTIVE) {
        continue;
      }
      reason = absl::StrCat("there is no plan for `", goal.name(), "`. ", goal.explanation());
    }
    return Turned(counts_, v1::STATUS_CODE_STUCK, reason, now_);
  }

  Standing Waiting() const {
    std::vector<std::string> texts(ending_.waits.size());
    std::ranges::transform(ending_.waits, texts.begin(), WaitText);
    Standing next = Turned(counts_, v1::STATUS_CODE_WAITING,
                           absl::StrCat("waiting for ", absl::StrJoin(texts, "; ")), now_);
    next.waits = ending_.waits;
    for (const v1::Wait& wait : next.waits) {
      if (wait.has_until()) next.until = std::min(next.until, RoundedUp(ReadTime(wait.until())));
    }
    next.due = next.until;
    if (std::ranges::none_of(next.waits, &v1::Wait::needs_measuring)) return next;
    const bool found_nothing = SameWaits(*before_, next);
    next.visits = found_nothing ? before_->visits + (spec_.served ? 1 : 0) : 0;
    next.due =
        std::min(next.due, found_nothing && !spec_.served ? before_->due
                                                          : RoundedUp(now_ + Pause(next.visits)));
    return next;
  }

  // A run that took no step, and found what the last one did, leaves no trace.
  StandingPtr Rest(Standing next) const {
    next.setbacks = next.pauses = 0;
    const Standing& before = *before_;
    if (next.code != before.code || ending_.steps > 0) return Share(std::move(next));
    next.since = before.since;
    // A caller's idle run must not replace the story of how the instance got stuck.
    const bool same = next.due == before.due && before.pauses == 0 && !before.cancelled &&
                      (ending_.idle || next.reason == before.reason) && SameWaits(next, before);
    return same ? before_ : Share(std::move(next));
  }

  const StandingPtr& before_;
  const Run& run_;
  const RunSpec& spec_;
  const Ending& ending_;
  const InstanceAfterRun& instance_;
  const absl::Time now_;
  const bool outdated_;  // The run had an earlier version of the role.
  Standing counts_;      // What the next standing has, whatever its code.
};

void MarkVariables(const Expression& node, std::vector<bool>& marks) {
  for (const VariableId variable : VariablesRead(node)) marks[variable] = true;
}

void MarkVariables(const std::vector<Assignment>& assignments, std::vector<bool>& marks) {
  for (const Assignment& assignment : assignments) {
    if (assignment.condition) MarkVariables(*assignment.condition, marks);
    MarkVariables(assignment.target, marks);
    MarkVariables(assignment.value, marks);
  }
}

}  // namespace

StandingPtr NewStanding(absl::Time now) { return Share(Ready({}, "it is new", now)); }

StandingPtr CurrentStanding(const StandingPtr& stored, const StatusClock& clock) {
  if (!IsResting(*stored)) return stored;
  const bool outdated = stored->role_version < clock.role_version;
  if (stored->until <= clock.now && (!outdated || stored->until < clock.role_time)) {
    return Share(Ready(*stored, kTimerReason, stored->until));
  }
  return outdated ? Share(Ready(*stored, kNewRoleReason, clock.role_time)) : stored;
}

StandingPtr AfterRun(const StandingPtr& before, const Run& run, const Ending& ending,
                     const InstanceAfterRun& instance, const StatusClock& clock) {
  if (before->code == v1::STATUS_CODE_FINISHED) return before;
  return RunJudge(before, run, ending, instance, clock).Judge();
}

StandingPtr AfterChange(const StandingPtr& before, absl::string_view reason, absl::Time now) {
  return IsResting(*before) ? Share(Ready(*before, reason, now)) : before;
}

StandingPtr AfterResolution(const StandingPtr& before, bool executed,
                            std::span<const KeptDoubt> doubts, const StatusClock& clock) {
  if (before->code == v1::STATUS_CODE_FINISHED || FindBlocking(doubts) != nullptr) return before;
  Standing counts = *before;
  counts.role_version = clock.role_version;
  if (executed) counts.setbacks = counts.pauses = 0;
  if (counts.cancelled) return Share(Cancelled(counts, clock.now));
  if (counts.setbacks >= kMaxSetbacks) {
    return Share(Exhausted(counts, "a step was in doubt, and had not succeeded", clock.now));
  }
  return Share(Ready(counts, "a doubt was resolved", clock.now));
}

StandingPtr AfterRetry(const StandingPtr& before, absl::Time now) {
  const bool keeps_code =
      before->code == v1::STATUS_CODE_IN_DOUBT || before->code == v1::STATUS_CODE_READY;
  Standing next = keeps_code ? *before : Ready(*before, "it was retried", now);
  next.setbacks = next.pauses = 0;
  next.cancelled = false;
  return Share(std::move(next));
}

StandingPtr AfterRefusal(const StandingPtr& before, absl::string_view cause,
                         const StatusClock& clock) {
  Standing next = *before;
  if (next.code == v1::STATUS_CODE_IN_DOUBT) {
    next.due = RoundedUp(clock.now + Pause(next.visits++));
    return Share(std::move(next));
  }
  next.role_version = clock.role_version;
  ++next.setbacks;
  ++next.pauses;
  return Share(next.setbacks >= kMaxSetbacks ? Exhausted(next, cause, clock.now)
                                             : Paused(next, cause, clock.now));
}

StandingPtr WithDue(const StandingPtr& before, absl::Time due) {
  if (before->due == absl::InfiniteFuture()) return before;
  Standing next = *before;
  next.due = std::min(RoundedDown(due), next.until);
  return next.due == before->due ? before : Share(std::move(next));
}

void WriteStatus(const Standing& standing, v1::InstanceStatus& out) {
  out.set_code(standing.code);
  out.set_reason(standing.reason);
  WriteTime(standing.since, *out.mutable_since());
  out.mutable_waits()->Add(standing.waits.begin(), standing.waits.end());
  if (standing.until != absl::InfiniteFuture()) WriteTime(standing.until, *out.mutable_until());
}

std::vector<bool> VariablesThatMatter(const Role& role) {
  std::vector<bool> marks(role.vocabulary.variables.size());
  for (const Goal& goal : role.goals) {
    ForEachExpression(goal, [&](const Expression& part) { MarkVariables(part, marks); });
  }
  for (const Expression& invariant : role.invariants) MarkVariables(invariant, marks);
  if (role.finish) MarkVariables(*role.finish, marks);
  for (const Action& action : role.actions) {
    if (action.precondition) MarkVariables(*action.precondition, marks);
    MarkVariables(action.cost, marks);
    MarkVariables(action.postcondition, marks);
    MarkVariables(action.observes, marks);
    MarkVariables(action.forgets, marks);
  }
  return marks;
}

void SetWorkerDefaults(v1::Start& start) {
  constexpr int kReplans = 100;
  if (start.max_replans() == 0) start.set_max_replans(kReplans);
  if (!start.has_max_wait()) WriteDuration(absl::Seconds(1), *start.mutable_max_wait());
}

}  // namespace surefoot
