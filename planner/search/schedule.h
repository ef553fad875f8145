// Which search runs when, and on what share of the effort. A unit of effort takes about 3 ns.
//
// The searches of a task take turns, in rounds. Each goes on from where it stopped, and its turns
// grow from round to round. More effort adds rounds, and leaves the earlier ones as they were,
// except that the bounds and A* begin with less where there is very little in all.

#pragma once

#include <array>
#include <cstdint>

namespace surefoot::search {

enum class Search : uint8_t {
  kBounds,  // No search: a proof from the ranges of numbers.
  kAStar,
  kGreedy,
  kAnnealing,
  kBeam,
};

struct Turn {
  Search search;
  double effort;  // In the first round.
  double growth;  // 0 for a search that gets one turn only.
};

inline constexpr double kBoundsEffort = 1'000'000;

// Until there is a plan or a proof that there is none.

// A* settles small tasks. Annealing finds most plans where there are numbers, and finds them early
// if at all. The beam and greedy search find the rest, so they get the most in the end.
inline constexpr std::array<Turn, 5> kNumericTurns = {{
    {Search::kBounds, kBoundsEffort, 0},
    {Search::kAStar, 30'000, 1.8},
    {Search::kAnnealing, 100'000, 1.8},
    {Search::kGreedy, 30'000, 2},
    {Search::kBeam, 60'000, 2},
}};
// Where there is nothing to count, relaxed plans are a good guide.
inline constexpr std::array<Turn, 4> kBooleanTurns = {{
    {Search::kBounds, kBoundsEffort, 0},
    {Search::kAStar, 100'000, 1.7},
    {Search::kGreedy, 200'000, 2},
    {Search::kAnnealing, 20'000, 1.8},
}};
// Strategy::kOptimal differs only in giving A* more, and only there.
inline constexpr std::array<Turn, 4> kOptimalBooleanTurns = {{
    {Search::kBounds, kBoundsEffort, 0},
    {Search::kAStar, 400'000, 2.3},
    {Search::kGreedy, 200'000, 2},
    {Search::kAnnealing, 20'000, 1.8},
}};
// Strategy::kFast has no use for the least cost.
inline constexpr std::array<Turn, 4> kFastNumericTurns = {{
    {Search::kGreedy, 25'000, 2.1},
    {Search::kAnnealing, 150'000, 1.8},
    {Search::kBeam, 200'000, 1.9},
    {Search::kBounds, kBoundsEffort, 0},
}};
inline constexpr std::array<Turn, 3> kFastBooleanTurns = {{
    {Search::kGreedy, 200'000, 2},
    {Search::kAnnealing, 10'000, 1.8},
    {Search::kBounds, kBoundsEffort, 0},
}};

// Once there is a plan.

// Ambition::kTidy anneals once: for as long as the plan took to find, or for so much a step if that
// is more, and never for more than kMostTidying.
inline constexpr double kTidyingPerStep = 2000;
inline constexpr double kMostStepsWorthTidying = 60;
inline constexpr double kMostTidying = 1'500'000;

// Ambition::kWhileItPays lets A* and annealing take turns that double. A* stops at its allowance,
// or as soon as that seems too little for a proof.
inline constexpr int64_t kLeastProofTurn = 30'000;
inline constexpr int64_t kProofAllowance = 24'000'000;
// The bound of a short plan often leaps at the end, so early forecasts look this many times as far.
inline constexpr double kTinyPlan = 7;
inline constexpr double kShortPlan = 11;
inline constexpr int64_t kEarlyEffort = 10'000'000;
inline constexpr int64_t kHopeForShortPlans = 4;
// A long annealing is no better than several short ones, so its turns stop growing.
inline constexpr double kFirstAnnealing = 100'000;
inline constexpr double kLongestAnnealingPerStep = 25'000;
// It has stalled when this effort, or this many edits times the square root of the steps, has saved
// no noticeable share of the cost.
inline constexpr double kPatience = 6'000'000;
inline constexpr double kPatienceInEdits = 520;
inline constexpr double kNoticeableSaving = 0.005;
// It also stops when the request has taken this much in all.
inline constexpr int64_t kMostWhileItPays = 25'000'000;
// A plan that was hard to find, or that is still gaining after this much annealing, may be far from
// the best. So the beam gets turns too, for as long as its plans come within a factor of the best.
inline constexpr double kAnnealingBeforeBeam = 3'000'000;
inline constexpr double kBeamTolerance = 1.1;

// Ambition::kLeastCost then goes on, with turns of A* that grow from this one.
inline constexpr double kFirstLongTurn = 1'000'000;
inline constexpr double kLongTurnGrowth = 1.5;
// Beside each, annealing and the beam get a multiple of it: the first while no proof is in sight,
// the second once one is, and the third if they have stalled or the task is boolean.
inline constexpr double kShareWithNoProofInSight = 4;
inline constexpr double kShareWithProofInSight = 0.25;
inline constexpr double kLeastShare = 1.0 / 16;
inline constexpr double kLongPatience = 500'000'000;

}  // namespace surefoot::search
