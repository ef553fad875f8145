#include "planner/planning/goal_by_goal.h"

#include <algorithm>
#include <utility>

#include "planner/planning/using_up.h"

namespace surefoot::search {
namespace {

// The most that goes into naming no more of a conflict's goals than need be.
constexpr int64_t kNarrowingEffort = 5'000'000;
// A search that is only worth a try gets one part in this many of the goal's effort.
constexpr int64_t kQuickTry = 32;

GoalSet With(GoalSet goals, int goal) {
  goals.push_back(goal);
  return goals;
}

// How many of `calls` there are, up to and including the last that is among `banned`.
size_t CountThroughLast(const std::vector<CallId>& banned, const CallSequence& calls) {
  size_t count = calls.size();
  while (count > 0 && !std::ranges::binary_search(banned, calls[count - 1])) --count;
  return count;
}

void RuleOut(GoalVerdict& verdict, const GoalSet& rivals) {
  verdict.verdict = rivals.empty() ? Verdict::kUnreachable : Verdict::kConflict;
  verdict.conflicts_with.assign(rivals.begin(), rivals.end());
}

}  // namespace

GoalByGoal::GoalByGoal(const Request& request, std::vector<GoalVerdict> goals, Ambition ambition,
                       Budget& budget)
    : request_(request),
      ambition_(ambition),
      budget_(budget),
      goals_(std::move(goals)),
      places_(request.max_goals),
      end_(request.values),
      banned_(request.excluded),
      after_fixed_steps_(request.values) {}

void GoalByGoal::Decide(int64_t effort) {
  const Budget::Share all(budget_, effort);
  int64_t goals_left = std::ranges::count_if(goals_, IsSought, &GoalVerdict::verdict);
  // Half the effort is set aside in equal rations, so that no goal can starve those below it.
  const int64_t ration = budget_.left() / (2 * goals_left);
  for (GoalVerdict& verdict : goals_) {
    if (!IsSought(verdict.verdict)) continue;
    const int64_t spare = std::max<int64_t>(budget_.left() - goals_left * ration, 0);
    --goals_left;
    const int64_t bonus = goals_left == 0 ? spare : spare / 2;
    const Budget::Share share(budget_, ration + bonus);
    DecideOne(verdict);
  }
  KeepThoseReachedByChance();
}

// Steps for lower goals may happen to reach one that was left undecided.
void GoalByGoal::KeepThoseReachedByChance() {
  const Model& model = request_.model();
  for (GoalVerdict& verdict : goals_) {
    if (verdict.verdict == Verdict::kLimitReached && model.Holds(model.goals[verdict.goal], end_)) {
      Keep(verdict);
    }
  }
}

void GoalByGoal::DecideOne(GoalVerdict& verdict) {
  if (verdict.takes_a_place() && places_ <= 0) return verdict.Reset(Verdict::kDeferred);
  if (newly_undecided_) Restrict(*std::exchange(newly_undecided_, std::nullopt));
  const Model& model = request_.model();
  if (model.Holds(model.goals[verdict.goal], end_)) {
    Keep(verdict);
  } else {
    Seek(verdict);
  }
}

void GoalByGoal::Keep(GoalVerdict& verdict) {
  kept_.push_back(verdict.goal);
  if (verdict.takes_a_place()) --places_;
  verdict.verdict = verdict.holds_now ? Verdict::kAlreadyHolds : Verdict::kPlanned;
  verdict.limit = Limit::kNone;
}

// The cheap ways come first: going on from where the plan ends, and proofs that involve only one
// or two goals.
void GoalByGoal::Seek(GoalVerdict& verdict) {
  const GoalSet goals = With(kept_, verdict.goal);
  if (!calls_.empty()) {
    const Finding onward = Search(goals, end_, budget_.left() / kQuickTry);
    if (onward.outcome == Outcome::kSolved) {
      Append(onward.calls);
      return Keep(verdict);
    }
  }
  const bool stands_alone = kept_.empty() && !restricted();
  Finding afresh =
      Search(goals, after_fixed_steps_, budget_.left() / (stands_alone ? 1 : kQuickTry));
  if (afresh.outcome != Outcome::kSolved && !stands_alone) {
    const Outcome alone = Attempt(request_, {verdict.goal}, budget_).Find(budget_.left() / 2);
    if (alone == Outcome::kImpossible) return RuleOut(verdict, {});
    if (alone == Outcome::kStopped) undecided_alone_.push_back(verdict.goal);
    const bool needs_no_rival =
        std::ssize(kept_) > kManyGoals && afresh.outcome == Outcome::kImpossible && !restricted();
    const int rival = needs_no_rival ? kNone : FindRival(verdict.goal);
    if (rival != kNone) return RuleOut(verdict, {rival});
    if (afresh.outcome == Outcome::kStopped)
      afresh = Search(goals, after_fixed_steps_, budget_.left());
  }
  if (afresh.outcome == Outcome::kSolved) {
    calls_.resize(fixed_steps_);
    end_ = after_fixed_steps_;
    Append(afresh.calls);
    return Keep(verdict);
  }
  // A failure under restrictions proves nothing.
  const bool proven =
      restricted() ? IsImpossible(goals, budget_.left()) : afresh.outcome == Outcome::kImpossible;
  if (proven) return RuleOut(verdict, kept_);
  LeaveUndecided(verdict, afresh);
}

GoalByGoal::Finding GoalByGoal::Search(const GoalSet& goals, const Valuation& from,
                                       int64_t effort) {
  Attempt attempt(request_, goals, from, banned_, budget_);
  Finding finding = {attempt.Find(effort)};
  finding.limit = attempt.limit();
  if (finding.outcome == Outcome::kSolved) finding.calls = attempt.calls();
  return finding;
}

bool GoalByGoal::IsImpossible(GoalSet goals, int64_t effort) {
  return Attempt(request_, std::move(goals), budget_).Find(effort) == Outcome::kImpossible;
}

// A kept goal that alone rules the goal out, or kNone.
int GoalByGoal::FindRival(int goal) {
  const int64_t effort = budget_.left() / (4 * std::ssize(kept_) + 1);
  for (const int other : kept_) {
    if (IsImpossible({other, goal}, effort)) return other;
    if (std::ssize(kept_) > kManyGoals && !budget_.Spend(ModelSize())) break;
  }
  return kNone;
}

// What it takes to compile even a small task.
int64_t GoalByGoal::ModelSize() const {
  return std::ssize(request_.model().calls) + request_.model().formulas.size();
}

void GoalByGoal::Append(const CallSequence& calls) {
  for (CallId call : calls) {
    calls_.push_back(call);
    request_.model().Apply(call, end_);
  }
}

void GoalByGoal::LeaveUndecided(GoalVerdict& verdict, const Finding& finding) {
  verdict.verdict = Verdict::kLimitReached;
  verdict.yields_to_undecided = finding.outcome == Outcome::kImpossible;
  verdict.limit = verdict.yields_to_undecided ? restricted_by_ : finding.limit;
  restricted_by_ = verdict.limit;
  if (!budget_.interrupted()) newly_undecided_ = verdict.goal;
}

// Bans what would use up something that the undecided goal needs. The higher goals may need some of
// those calls, so their steps are fixed as far as the last such one.
void GoalByGoal::Restrict(int undecided_goal) {
  const std::vector<CallId> more = CallsUsingUp(request_, undecided_goal, budget_);
  if (CountThroughLast(more, calls_) > 0) {
    // Which goals are kept from here on must not depend on how cheap a plan was asked for.
    Polish(std::min(ambition_, Ambition::kWhileItPays), budget_.left() / 4);
  }
  banned_.insert(banned_.end(), more.begin(), more.end());
  SortUnique(banned_);
  fixed_steps_ = CountThroughLast(banned_, calls_);
  after_fixed_steps_ = end_ = request_.values;
  for (size_t step = 0; step < calls_.size(); ++step) {
    request_.model().Apply(calls_[step], end_);
    if (step + 1 == fixed_steps_) after_fixed_steps_ = end_;
  }
}

bool GoalByGoal::Finish() {
  int64_t conflicts = std::ranges::count(goals_, Verdict::kConflict, &GoalVerdict::verdict);
  const int64_t for_conflicts = conflicts > 0 ? std::min(budget_.left() / 4, kNarrowingEffort) : 0;
  const bool optimal = Polish(ambition_, budget_.left() - for_conflicts);
  const Budget::Share narrowing(budget_, for_conflicts);
  for (GoalVerdict& verdict : goals_) {
    if (verdict.verdict != Verdict::kConflict) continue;
    const Budget::Share share(budget_, budget_.left() / conflicts);
    --conflicts;
    if (std::ranges::count(undecided_alone_, verdict.goal) > 0 &&
        IsImpossible({verdict.goal}, budget_.left() / 2)) {
      RuleOut(verdict, {});
    }
    NarrowConflict(verdict.goal, verdict.conflicts_with);
  }
  return optimal;
}

bool GoalByGoal::Polish(Ambition ambition, int64_t effort) {
  if (calls_.empty()) return true;
  std::optional<double> least_cost;
  {
    Attempt unrestricted(request_, kept_, budget_);
    if (!unrestricted.Adopt(calls_)) return false;
    unrestricted.Improve(ambition, restricted() ? effort / 2 : effort);
    if (CountThroughLast(banned_, unrestricted.calls()) == 0) {
      calls_ = unrestricted.calls();
      return unrestricted.optimal();
    }
    if (unrestricted.optimal()) least_cost = unrestricted.cost();
  }
  Attempt rest(request_, kept_, after_fixed_steps_, banned_, budget_);
  if (!rest.Adopt(std::span(calls_).subspan(fixed_steps_))) return false;
  rest.Improve(ambition, effort / 2);
  calls_.resize(fixed_steps_);
  for (CallId call : rest.calls()) calls_.push_back(call);

  Attempt whole(request_, kept_, budget_);
  if (!whole.Adopt(calls_)) return false;
  calls_ = whole.calls();
  return least_cost && whole.cost() <= *least_cost;
}

// Drops the goals that are not needed to rule `goal` out, the lowest first.
void GoalByGoal::NarrowConflict(int goal, std::vector<int>& rivals) {
  // Among many, the cause is mostly in one half or the other.
  const auto suffices = [&](std::span<const int> some) {
    return IsImpossible(With({some.begin(), some.end()}, goal), budget_.left() / 4);
  };
  while (std::ssize(rivals) > kManyGoals) {
    const size_t half = rivals.size() / 2;
    if (suffices(std::span(rivals).first(half))) {
      rivals.resize(half);
    } else if (suffices(std::span(rivals).subspan(half))) {
      rivals.erase(rivals.begin(), rivals.begin() + half);
    } else {
      break;
    }
  }
  for (int next = std::ssize(rivals) - 1; next >= 0; --next) {
    if (rivals.size() == 1 || budget_.left() == 0) return;
    GoalSet others(rivals.begin(), rivals.end());
    others[next] = goal;
    if (IsImpossible(std::move(others), budget_.left() / 2)) rivals.erase(rivals.begin() + next);
  }
}

}  // namespace surefoot::search
