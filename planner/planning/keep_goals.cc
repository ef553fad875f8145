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

// Many goals that fit one batch first get this much, all together.
constexpr int64_t kEffortForOneBatch = 5'000'000;
// Those that no batch reaches share a fixed part, and a part for each goal.
constexpr int64_t kLeastSpareEffort = 30'000'000;
constexpr int64_t kSpareEffortPerGoal = 20'000;
// If that leaves more than a few undecided, all together get a multiple of it.
constexpr int kFewUndecided = 8;
constexpr int64_t kSparesForAllTogether = 20;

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

// The goals that are kept if none fails.
GoalSet FirstChoice(const Request& request, const Plan& plan) {
  GoalSet goals;
  int places = request.max_goals;
  for (const GoalVerdict& one : plan.goals) {
    if (!IsSought(one.verdict) || one.verdict == Verdict::kUnreachable) continue;
    if (!one.takes_a_place() || --places >= 0) goals.push_back(one.goal);
  }
  return goals;
}

// Gives the goals that do not hold the outcome of one search for the first choice.
CallSequence Conclude(const Request& request, Attempt& attempt, Outcome outcome, Ambition ambition,
                      Plan& plan) {
  int places = request.max_goals;
  for (GoalVerdict& verdict : plan.goals) {
    if (IsSought(verdict.verdict) && verdict.takes_a_place()) {
      if (places <= 0) verdict.verdict = Verdict::kDeferred;
      if (verdict.verdict != Verdict::kUnreachable) --places;
    }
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

CallSequence KeepSeveral(const Request& request, GoalSet first_choice, int64_t usual_effort,
                         Ambition ambition, Budget& budget, Plan& plan) {
  const auto for_deciding = [](int64_t effort) { return effort - effort / kKeptBack; };
  const int64_t end = budget.spent() + for_deciding(budget.left());
  const auto left = [&] { return end - budget.spent(); };
  int64_t round = FirstRound(for_deciding(std::min(usual_effort, budget.left())),
                             std::ssize(first_choice), std::ssize(request.model().calls));
  std::optional<Attempt> together(std::in_place, request, std::move(first_choice), budget);
  std::unique_ptr<GoalByGoal> best;
  bool is_polished = false;
  while (true) {
    const int64_t round_end = budget.spent() + round;
    if (together) {
      const int64_t part = best == nullptr ? kPartOfFirstRound : kPartOfLaterRounds;
      const Outcome outcome = together->Find(round - round / part);
      if (outcome == Outcome::kSolved) return Conclude(request, *together, outcome, ambition, plan);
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
      if (is_solved) return Conclude(request, *together, Outcome::kSolved, ambition, plan);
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

bool HasManyGoals(const Request& request, const Plan& plan) {
  return std::ssize(plan.goals) > kManyGoals &&
         std::ranges::count_if(plan.goals, [&](const GoalVerdict& one) {
           return IsSought(one.verdict) && !request.compiled.goals()[one.goal].objects.empty();
         }) > kManyGoals;
}

void RuleOutHopelessGoals(const Request& request, Budget& budget, Plan& plan) {
  GoalSet open;
  for (const GoalVerdict& one : plan.goals) {
    if (IsUndecided(one)) open.push_back(one.goal);
  }
  const Budget::Share share(budget, budget.left() / kKeptBack);
  const GoalSet hopeless = Attempt(request, std::move(open), budget).FindHopelessGoals();
  for (GoalVerdict& one : plan.goals) {
    if (std::ranges::binary_search(hopeless, one.goal)) one.Reset(Verdict::kUnreachable);
  }
}

// In time that is linear in the goals. Whoever asks for the least cost, or names an effort, gets
// a share of all that there is in place of each fixed part.
CallSequence KeepMany(const Request& request, Ambition ambition, Budget& budget, Plan& plan) {
  const auto part = [&](int64_t usual) {
    const int64_t most = budget.left() / kRoundGrowth;
    return ambition == Ambition::kLeastCost ? most : std::min(usual, most);
  };
  RuleOutHopelessGoals(request, budget, plan);
  Attempt together(request, FirstChoice(request, plan), budget);
  const int64_t open = std::ranges::count_if(plan.goals, IsUndecided);
  const int64_t wanted = std::min<int64_t>(open, request.max_goals);
  Outcome outcome = Outcome::kStopped;
  const auto solves_together = [&](int64_t effort) {
    if (outcome == Outcome::kStopped) outcome = together.Find(effort);
    return outcome == Outcome::kSolved;
  };
  const auto conclude = [&] { return Conclude(request, together, outcome, ambition, plan); };
  if (wanted <= kLargestBatch &&
      solves_together(std::min(kEffortForOneBatch, budget.left() / kRoundGrowth)) &&
      (wanted <= kManyGoals || together.optimal())) {
    return conclude();
  }

  GoalByGoal batches(request, plan.goals, ambition, budget);
  if (batches.KeepLeadingBatches()) {
    if (outcome == Outcome::kSolved && together.cost() <= batches.cost_of_batches())
      return conclude();
  } else {
    // The batches may have led to a dead end, as when the one ferry has left with the first.
    const int64_t spare = kLeastSpareEffort + kSpareEffortPerGoal * open;
    if (solves_together(part(spare) / kRoundGrowth)) return conclude();
    batches.DecideTheRest(part(spare));
    if (std::ranges::count_if(batches.goals(), IsUndecided) > kFewUndecided &&
        solves_together(part(kSparesForAllTogether * spare))) {
      return conclude();
    }
  }
  plan.optimal = batches.Finish();
  plan.goals = batches.goals();
  return batches.calls();
}

}  // namespace

CallSequence KeepGoals(const Request& request, int64_t usual_effort, Ambition ambition,
                       Budget& budget, Plan& plan) {
  if (std::ranges::none_of(plan.goals, IsUndecided)) {
    plan.optimal = true;
    return {};
  }
  if (HasManyGoals(request, plan)) return KeepMany(request, ambition, budget, plan);
  GoalSet goals = FirstChoice(request, plan);
  if (std::ranges::count_if(plan.goals, IsSought, &GoalVerdict::verdict) > 1) {
    return KeepSeveral(request, std::move(goals), usual_effort, ambition, budget, plan);
  }
  Attempt alone(request, std::move(goals), budget);
  const Outcome outcome = alone.Find(budget.left());
  return Conclude(request, alone, outcome, ambition, plan);
}

}  // namespace surefoot::search
