#include "planner/planning/keep_goals.h"

#include <algorithm>
#include <utility>

#include "planner/compile/task/relevance.h"
#include "planner/planning/attempt.h"

namespace surefoot::search {
namespace {

// The most that goes into naming no more of a conflict's goals than need be.
constexpr int64_t kNarrowingEffort = 5'000'000;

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

// Takes the goals one at a time, once they have failed together.
class GoalKeeper {
 public:
  GoalKeeper(const Request& request, int64_t optimizing_effort, Budget& budget)
      : request_(request),
        optimizing_effort_(optimizing_effort),
        budget_(budget),
        end_(request.values),
        banned_(request.excluded) {}

  CallSequence Keep(Plan& plan) && {
    int undecided = std::ssize(plan.goals) -
                    std::ranges::count(plan.goals, Verdict::kUnknown, &GoalVerdict::verdict);
    // Half the effort is set aside in equal parts, so that no goal can starve those below it.
    const int64_t ration = budget_.left() / (2 * undecided);
    for (GoalVerdict& verdict : plan.goals) {
      if (verdict.verdict == Verdict::kUnknown) continue;
      const int64_t spare = std::max<int64_t>(budget_.left() - undecided * ration, 0);
      const Budget::Share share(budget_, ration + spare / (--undecided > 0 ? 2 : 1));
      Decide(verdict);
    }
    int conflicts = std::ranges::count(plan.goals, Verdict::kConflict, &GoalVerdict::verdict);
    const int64_t for_conflicts =
        conflicts > 0 ? std::min(budget_.left() / 4, kNarrowingEffort) : 0;
    plan.optimal = Polish(budget_.left() - for_conflicts);
    const Budget::Share narrowing(budget_, for_conflicts);
    for (GoalVerdict& verdict : plan.goals) {
      if (verdict.verdict != Verdict::kConflict) continue;
      const Budget::Share share(budget_, budget_.left() / conflicts--);
      NarrowConflict(verdict.goal, verdict.conflicts_with);
    }
    return std::move(calls_);
  }

 private:
  bool restricted() const { return restricted_by_ != Limit::kNone; }

  void Decide(GoalVerdict& verdict) {
    if (undecided_ != kNone) Restrict();
    const Model& model = request_.model();
    if (!model.Holds(model.goals[verdict.goal], end_) && !Reach(verdict)) return;
    kept_.push_back(verdict.goal);
    if (verdict.verdict != Verdict::kAlreadyHolds) verdict.verdict = Verdict::kPlanned;
  }

  // Makes the plan reach the goal too, or else gives the goal its verdict. The cheap ways come
  // first: going on from where the plan ends, and proofs that involve only one or two goals.
  bool Reach(GoalVerdict& verdict) {
    const GoalSet goals = With(kept_, verdict.goal);
    const bool is_first = kept_.empty() && !restricted();
    if (!calls_.empty() &&
        Append(Attempt(request_, goals, end_, banned_, budget_.left() / 32, budget_))) {
      return true;
    }
    Attempt attempt = StartOver(goals, budget_.left() / (is_first ? 1 : 32));
    if (!attempt.solved() && !is_first) {
      if (IsImpossible({verdict.goal}, budget_.left() / 2)) return RuleOut(verdict, {});
      if (const int rival = FindRival(verdict.goal); rival != kNone)
        return RuleOut(verdict, {rival});
      if (!attempt.impossible()) attempt = StartOver(goals, budget_.left());
    }
    if (attempt.solved()) {
      calls_.resize(settled_);
      end_ = settled_end_;
      return Append(attempt);
    }
    // A failure under restrictions proves nothing.
    if (restricted() ? IsImpossible(goals, budget_.left()) : attempt.impossible()) {
      return RuleOut(verdict, kept_);
    }
    LeaveUndecided(verdict, attempt);
    return false;
  }

  Attempt StartOver(const GoalSet& goals, int64_t effort) {
    return {request_, goals, settled_end_, banned_, effort, budget_};
  }

  bool IsImpossible(GoalSet goals, int64_t effort) {
    return Attempt(request_, std::move(goals), effort, budget_).impossible();
  }

  // Returns whether the attempt was solved.
  bool Append(const Attempt& attempt) {
    if (!attempt.solved()) return false;
    const size_t first = calls_.size();
    attempt.AppendCalls(calls_);
    for (CallId call : std::span(calls_).subspan(first)) request_.model().Apply(call, end_);
    return true;
  }

  // A kept goal that alone rules the goal out, or kNone.
  int FindRival(int goal) {
    const int64_t effort = budget_.left() / (4 * std::ssize(kept_) + 1);
    const auto* rival =
        std::ranges::find_if(kept_, [&](int other) { return IsImpossible({other, goal}, effort); });
    return rival == kept_.end() ? kNone : *rival;
  }

  static bool RuleOut(GoalVerdict& verdict, const GoalSet& rivals) {
    verdict.verdict = rivals.empty() ? Verdict::kUnreachable : Verdict::kConflict;
    verdict.conflicts_with.assign(rivals.begin(), rivals.end());
    return false;
  }

  void LeaveUndecided(GoalVerdict& verdict, const Attempt& attempt) {
    verdict.verdict = Verdict::kLimitReached;
    verdict.yields_to_undecided = attempt.impossible();
    verdict.limit = attempt.impossible() ? restricted_by_ : attempt.limit();
    restricted_by_ = verdict.limit;
    if (!budget_.interrupted()) undecided_ = verdict.goal;
  }

  // Bans what the undecided goal depends on. The higher goals may need some of those calls, so
  // their steps are settled as far as the last such one.
  void Restrict() {
    const std::vector<CallId> more = CallsAffecting(
        request_.model(), std::exchange(undecided_, kNone), request_.excluded, budget_);
    if (CountThroughLast(more, calls_) > 0) Polish(budget_.left() / 4);
    banned_.insert(banned_.end(), more.begin(), more.end());
    SortUnique(banned_);
    settled_ = CountThroughLast(banned_, calls_);
    settled_end_ = end_ = request_.values;
    for (size_t step = 0; step < calls_.size(); ++step) {
      request_.model().Apply(calls_[step], end_);
      if (step + 1 == settled_) settled_end_ = end_;
    }
  }

  // Leaves out needless steps, and makes the plan as cheap as the restrictions allow. Returns
  // whether it is then proven that no plan at all is cheaper.
  bool Polish(int64_t effort) {
    if (calls_.empty()) return true;
    effort = std::min(effort, optimizing_effort_);
    const auto adopt_whole = [&] {
      return Attempt::Adopt(request_, kept_, request_.values, request_.excluded, calls_, budget_);
    };
    Attempt best = adopt_whole();
    if (!best.solved()) return false;
    best.Optimize(restricted() ? effort / 2 : effort, budget_);
    CallSequence cheapest;
    best.AppendCalls(cheapest);
    if (CountThroughLast(banned_, cheapest) == 0) {
      calls_ = std::move(cheapest);
      return best.optimal();
    }
    Attempt rest = Attempt::Adopt(request_, kept_, settled_end_, banned_,
                                  std::span(calls_).subspan(settled_), budget_);
    if (!rest.solved()) return false;
    rest.Optimize(effort / 2, budget_);
    calls_.resize(settled_);
    rest.AppendCalls(calls_);
    const Attempt whole = adopt_whole();
    if (!whole.solved()) return false;
    calls_.clear();
    whole.AppendCalls(calls_);
    return best.optimal() && whole.cost() <= best.cost();
  }

  // Drops the goals that are not needed to rule `goal` out, the lowest first.
  void NarrowConflict(int goal, std::vector<int>& rivals) {
    for (size_t next = rivals.size(); next-- > 0 && rivals.size() > 1 && budget_.left() > 0;) {
      GoalSet others(rivals.begin(), rivals.end());
      others[next] = goal;
      if (IsImpossible(std::move(others), budget_.left() / 2)) {
        rivals.erase(rivals.begin() + static_cast<ptrdiff_t>(next));
      }
    }
  }

  const Request& request_;
  const int64_t optimizing_effort_;
  Budget& budget_;

  // The goals kept so far, by rank; a plan for them; and the state in which it ends.
  GoalSet kept_;
  CallSequence calls_;
  Valuation end_;

  // What an undecided goal imposes on those below it: banned calls, and a settled beginning.
  Limit restricted_by_ = Limit::kNone;
  std::vector<CallId> banned_;
  int undecided_ = kNone;  // A goal whose restrictions are yet to be imposed.
  size_t settled_ = 0;
  Valuation settled_end_ = request_.values;
};

}  // namespace

CallSequence KeepGoals(const Request& request, int64_t optimizing_effort, Budget& budget,
                       Plan& plan) {
  GoalSet all;
  bool all_hold = true;
  for (const GoalVerdict& verdict : plan.goals) {
    if (verdict.verdict == Verdict::kUnknown) continue;
    all.push_back(verdict.goal);
    all_hold &= verdict.verdict == Verdict::kAlreadyHolds;
  }
  CallSequence calls;
  plan.optimal = all_hold;
  if (all_hold) return calls;

  const bool alone = all.size() == 1;
  Attempt together(request, std::move(all), budget.left() / (alone ? 1 : 4), budget);
  if (!together.solved() && !alone) {
    return GoalKeeper(request, optimizing_effort, budget).Keep(plan);
  }
  const Verdict fate = together.solved()       ? Verdict::kPlanned
                       : together.impossible() ? Verdict::kUnreachable
                                               : Verdict::kLimitReached;
  for (GoalVerdict& verdict : plan.goals) {
    if (verdict.verdict != Verdict::kLimitReached) continue;
    verdict.verdict = fate;
    verdict.limit = together.limit();
  }
  if (together.solved()) {
    together.Optimize(optimizing_effort, budget);
    together.AppendCalls(calls);
  }
  plan.optimal = calls.empty() || together.optimal();
  return calls;
}

}  // namespace surefoot::search
