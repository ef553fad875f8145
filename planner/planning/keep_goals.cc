#include "planner/planning/keep_goals.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "planner/planning/attempt.h"
#include "planner/planning/goal_by_goal.h"

namespace surefoot::search {
namespace {

constexpr int64_t kRoundGrowth = 4;
// The first round has at least this much effort for each goal, if there is that much: a fixed part,
// and a part for each call.
constexpr int64_t kLeastEffortPerGoal = 400'000;
constexpr int64_t kLeastEffortPerGoalAndCall = 2'000;
// One part in this many of the effort is kept back, to make the plan cheaper.
constexpr int64_t kKeptBack = 8;
// The goals one at a time get one part in this many of a round, unless they have been proven
// impossible together. They get more of the first, which settles most conflicts.
constexpr int64_t kPartOfFirstRound = 3;
constexpr int64_t kPartOfLaterRounds = 6;

bool IsUndecided(const GoalVerdict& one) { return one.verdict == Verdict::kLimitReached; }

// The effort of the first round, such that the rounds come to about `total`.
int64_t FirstRound(int64_t total, int64_t goals, int64_t calls) {
  const int64_t least = goals * (kLeastEffortPerGoal + kLeastEffortPerGoalAndCall * calls);
  int64_t round = total - total / kRoundGrowth;
  if (round / kRoundGrowth < least) return total;
  while (round / kRoundGrowth >= least) round /= kRoundGrowth;
  return round;
}

// Whether `later` keeps a higher goal than `earlier` does; or the same goals, and decides as many.
bool IsAtLeastAsGood(std::span<const GoalVerdict> later, std::span<const GoalVerdict> earlier) {
  for (size_t rank = 0; rank < later.size(); ++rank) {
    const bool kept = IsKept(later[rank].verdict);
    if (kept != IsKept(earlier[rank].verdict)) return kept;
  }
  return std::ranges::count_if(later, IsUndecided) <= std::ranges::count_if(earlier, IsUndecided);
}

// Gives the goals that do not hold the outcome of one search for them all.
CallSequence Conclude(Attempt& attempt, Outcome outcome, Ambition ambition, Plan& plan) {
  for (GoalVerdict& verdict : plan.goals) {
    if (!IsUndecided(verdict)) continue;
    if (outcome == Outcome::kSolved) verdict.verdict = Verdict::kPlanned;
    if (outcome == Outcome::kImpossible) verdict.verdict = Verdict::kUnreachable;
    verdict.limit = attempt.limit();
  }
  plan.optimal = true;
  if (outcome != Outcome::kSolved) return {};
  attempt.Improve(ambition, INT64_MAX);
  plan.optimal = attempt.optimal();
  return attempt.calls();
}

CallSequence KeepSeveral(const Request& request, GoalSet all, int64_t usual_effort,
                         Ambition ambition, Budget& budget, Plan& plan) {
  const auto for_deciding = [](int64_t effort) { return effort - effort / kKeptBack; };
  const int64_t end = budget.spent() + for_deciding(budget.left());
  const auto left = [&] { return end - budget.spent(); };
  int64_t round = FirstRound(for_deciding(std::min(usual_effort, budget.left())), std::ssize(all),
                             std::ssize(request.model().calls));
  std::optional<Attempt> together(std::in_place, request, std::move(all), budget);
  std::unique_ptr<GoalByGoal> best;
  bool is_polished = false;
  while (true) {
    const int64_t round_end = budget.spent() + round;
    if (together) {
      const int64_t part = best == nullptr ? kPartOfFirstRound : kPartOfLaterRounds;
      const Outcome outcome = together->Find(round - round / part);
      if (outcome == Outcome::kSolved) return Conclude(*together, outcome, ambition, plan);
      if (together->limit() != Limit::kEffort) together.reset();
    }
    const Budget::Reservation reservation(budget, together ? together->bytes() : 0);
    auto latest = std::make_unique<GoalByGoal>(request, plan.goals, ambition, budget);
    latest->Decide(round_end - budget.spent());
    const bool lacks_effort =
        std::ranges::count(latest->goals(), Limit::kEffort, &GoalVerdict::limit) > 0;
    const bool is_better =
        best == nullptr || (is_polished ? !IsAtLeastAsGood(best->goals(), latest->goals())
                                        : IsAtLeastAsGood(latest->goals(), best->goals()));
    if (is_better) {
      best = std::move(latest);
      is_polished = false;
    }
    if (!lacks_effort || budget.interrupted()) break;
    if (left() < round) {
      // That is too little for another round, but the search for them all can simply go on.
      const bool is_solved =
          together && together->Find(std::max<int64_t>(left(), 0)) == Outcome::kSolved;
      if (is_solved) return Conclude(*together, Outcome::kSolved, ambition, plan);
      break;
    }
    // A long search is likely to end at its time limit, with no time left to improve the plan.
    if (!is_polished && budget.spent() > usual_effort / 2 && left() > usual_effort) {
      best->Polish(std::min(ambition, Ambition::kWhileItPays), usual_effort);
      is_polished = true;
    }
    round = left() / kRoundGrowth < round ? left() : round * kRoundGrowth;
  }
  together.reset();
  const bool interrupted = budget.interrupted();
  plan.optimal = best->Finish();
  plan.goals = best->goals();
  for (GoalVerdict& verdict : plan.goals) {
    if (interrupted && IsUndecided(verdict)) verdict.limit = budget.limit();
  }
  return best->calls();
}

}  // namespace

CallSequence KeepGoals(const Request& request, int64_t usual_effort, Ambition ambition,
                       Budget& budget, Plan& plan) {
  GoalSet all;
  for (const GoalVerdict& verdict : plan.goals) {
    if (verdict.verdict != Verdict::kUnknown) all.push_back(verdict.goal);
  }
  if (std::ranges::none_of(plan.goals, IsUndecided)) {
    plan.optimal = true;
    return {};
  }
  if (all.size() > 1)
    return KeepSeveral(request, std::move(all), usual_effort, ambition, budget, plan);
  Attempt alone(request, std::move(all), budget);
  const Outcome outcome = alone.Find(budget.left());
  return Conclude(alone, outcome, ambition, plan);
}

}  // namespace surefoot::search
