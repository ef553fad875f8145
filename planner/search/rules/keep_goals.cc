#include "planner/search/rules/keep_goals.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "planner/roles/evaluator.h"
#include "planner/search/rules/attempt.h"
#include "planner/search/task/relevance.h"

namespace surefoot::search {
namespace {

GoalSet With(GoalSet goals, int goal) {
  goals.push_back(goal);
  return goals;
}

// Takes the goals one at a time, once they have failed together.
class GoalKeeper {
 public:
  GoalKeeper(const Request& request, int64_t optimizing_effort, Budget& budget)
      : request_(request),
        optimizing_effort_(optimizing_effort),
        budget_(budget),
        base_(request.values),
        end_(request.values),
        banned_(request.excluded) {}

  CallSequence Keep(Plan& plan) {
    int undecided = std::ssize(plan.goals) -
                    std::ranges::count(plan.goals, Verdict::kUnknown, &GoalVerdict::verdict);
    for (GoalVerdict& verdict : plan.goals) {
      if (verdict.verdict == Verdict::kUnknown) continue;
      // No goal may starve those below it.
      const Budget::Share share(budget_, budget_.left() / (--undecided > 0 ? 2 : 1));
      Decide(verdict);
    }
    const bool conflicts =
        std::ranges::count(plan.goals, Verdict::kConflict, &GoalVerdict::verdict) > 0;
    CallSequence calls = Finish(conflicts ? budget_.left() / 4 * 3 : budget_.left(), plan.optimal);
    for (GoalVerdict& verdict : plan.goals) NarrowConflict(verdict.goal, verdict.conflicts_with);
    return calls;
  }

 private:
  void Decide(GoalVerdict& verdict) {
    const int goal = verdict.goal;
    if (must_settle_) SettleHigherGoals();
    if (!request_.model().Holds(request_.model().goals[goal], end_)) {
      // Proofs come far sooner for one or two goals, so those are tried before much is spent.
      Attempt attempt = Extend(goal, budget_.left() / (kept_.empty() ? 1 : 32));
      if (!attempt.solved() && RuleOutWithFew(verdict, attempt)) return;
      if (!attempt.solved() && !attempt.impossible()) attempt = Extend(goal, budget_.left());
      if (!attempt.solved()) return GiveUp(verdict, attempt);
      current_ = std::move(attempt);
      FindEnd();
    }
    kept_.push_back(goal);
    if (verdict.verdict != Verdict::kAlreadyHolds) verdict.verdict = Verdict::kPlanned;
  }

  Attempt Extend(int goal, int64_t effort) {
    return {request_, With(kept_, goal), base_, banned_, effort, budget_};
  }

  bool RuleOutWithFew(GoalVerdict& verdict, const Attempt& with_all) {
    const bool was_alone = kept_.empty() && restricted_by_ == Limit::kNone;
    if (was_alone ? with_all.impossible()
                  : Attempt(request_, {verdict.goal}, budget_.left() / 2, budget_).impossible()) {
      verdict.verdict = Verdict::kUnreachable;
      return true;
    }
    if (with_all.impossible() && restricted_by_ == Limit::kNone) return false;
    const int64_t effort = budget_.left() / (4 * std::ssize(kept_) + 1);
    for (int other : kept_) {
      if (!Attempt(request_, {other, verdict.goal}, effort, budget_).impossible()) continue;
      verdict.verdict = Verdict::kConflict;
      verdict.conflicts_with = {other};
      return true;
    }
    return false;
  }

  void GiveUp(GoalVerdict& verdict, const Attempt& attempt) {
    // A failure under restrictions proves nothing.
    if (restricted_by_ == Limit::kNone
            ? attempt.impossible()
            : Attempt(request_, With(kept_, verdict.goal), budget_.left(), budget_).impossible()) {
      verdict.verdict = kept_.empty() ? Verdict::kUnreachable : Verdict::kConflict;
      verdict.conflicts_with.assign(kept_.begin(), kept_.end());
      return;
    }
    verdict.verdict = Verdict::kLimitReached;
    verdict.limit = attempt.impossible() ? restricted_by_ : attempt.limit();
    verdict.yields_to_undecided = attempt.impossible();
    restricted_by_ = verdict.limit;
    if (budget_.interrupted()) return;
    const std::vector<CallId> affecting = CallsAffecting(request_, verdict.goal);
    banned_.insert(banned_.end(), affecting.begin(), affecting.end());
    SortUnique(banned_);
    must_settle_ = true;
  }

  // The higher goals may need calls that lower ones must not use, so their steps are fixed.
  void SettleHigherGoals() {
    current_.Optimize(std::min(optimizing_effort_, budget_.left() / 4), budget_);
    FindEnd();
    current_.AppendCalls(settled_);
    current_ = {};
    base_ = end_;
    must_settle_ = false;
  }

  void FindEnd() {
    CallSequence calls;
    current_.AppendCalls(calls);
    end_ = base_;
    for (CallId call : calls) request_.model().Apply(call, end_);
  }

  CallSequence Finish(int64_t effort, bool& optimal) {
    effort = std::min(effort, optimizing_effort_);
    current_.Optimize(restricted_by_ == Limit::kNone ? effort : effort / 2, budget_);
    CallSequence calls = settled_;
    current_.AppendCalls(calls);
    optimal = calls.empty() || (restricted_by_ == Limit::kNone && current_.optimal());
    if (calls.empty() || restricted_by_ == Limit::kNone) return calls;

    // The pieces may overlap; and the whole is optimal only if, unrestricted, nothing beats it.
    Attempt whole = Attempt::Adopt(request_, kept_, calls, budget_);
    if (!whole.solved()) return calls;
    calls.clear();
    whole.AppendCalls(calls);
    const double cost = whole.cost();
    whole.Optimize(effort / 2, budget_);
    optimal = whole.optimal() && whole.cost() == cost;
    return calls;
  }

  // Drops the goals that are not needed to rule `goal` out, the lowest first.
  void NarrowConflict(int goal, std::vector<int>& rivals) {
    for (size_t next = rivals.size(); next-- > 0 && rivals.size() > 1;) {
      GoalSet others(rivals.begin(), rivals.end());
      others[next] = goal;
      if (Attempt(request_, std::move(others), budget_.left() / 4, budget_).impossible()) {
        rivals.erase(rivals.begin() + static_cast<ptrdiff_t>(next));
      }
    }
  }

  const Request& request_;
  const int64_t optimizing_effort_;
  Budget& budget_;
  GoalSet kept_;  // By rank.

  // The plan so far: the settled calls lead to `base_`, and the current attempt on to `end_`.
  CallSequence settled_;
  Valuation base_;
  Attempt current_;
  Valuation end_;

  // What an undecided goal imposes on those below it.
  Limit restricted_by_ = Limit::kNone;
  std::vector<CallId> banned_;
  bool must_settle_ = false;
};

}  // namespace

std::vector<GoalVerdict> RankGoals(const std::vector<Goal>& goals, const State& state) {
  std::vector<GoalVerdict> ranked(goals.size());
  for (int goal = 0; goal < std::ssize(goals); ++goal) {
    const Scalar now = Evaluator(state, {}).Evaluate(goals[goal].condition);
    ranked[goal].goal = goal;
    if (!now.is_true())
      ranked[goal].verdict = now.known() ? Verdict::kLimitReached : Verdict::kUnknown;
  }
  if (ranked.size() > 1) {
    std::ranges::sort(ranked, {}, [&](const GoalVerdict& one) {
      return std::tuple(goals[one.goal].priority, one.verdict != Verdict::kAlreadyHolds, one.goal);
    });
  }
  return ranked;
}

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

std::vector<CallId> CallsAffecting(const Request& request, int goal) {
  const Model& model = request.model();
  std::vector<Tracking> tracking = FindRelevance(model, {&goal, 1}, request.excluded).tracking;
  for (Var variable : model.goal_reads[goal]) tracking[variable] = Tracking::kValue;
  std::vector<CallId> calls;
  for (CallId call = 0; call < std::ssize(model.calls); ++call) {
    const auto matters = [&](Var variable) { return tracking[variable] != Tracking::kNothing; };
    if (std::ranges::any_of(model.assigns[call], matters)) calls.push_back(call);
  }
  return calls;
}

}  // namespace surefoot::search
