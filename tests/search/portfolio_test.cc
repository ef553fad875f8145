// Small roles are settled before local search gets a turn, and before any search is stopped and
// resumed, or runs short of memory. So here the searches are given their turns by hand, and are
// checked against the exhaustive search.

#include "planner/search/portfolio.h"

#include <optional>
#include <random>

#include "gtest/gtest.h"
#include "planner/compile/flat/flatten.h"
#include "planner/search/local/shorten.h"
#include "planner/search/walk.h"
#include "tests/search/compiled_example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/random_amounts.h"
#include "tests/search/random_errand.h"
#include "tests/search/random_role.h"
#include "tests/search/seeds.h"

namespace surefoot::search {
namespace {

// A task with all the goals of a role, and the truth about it.
struct Trial {
  // One seed in eight is an errand. Nothing if the role has too many states, or its goals hold.
  static std::optional<Trial> Of(uint64_t seed) {
    const bool is_errand = seed % 8 == 0;
    Trial trial = {is_errand ? RandomErrand(seed) : RandomRole(seed + seed / 8)};
    trial.role = std::make_unique<CompiledExample>(trial.yaml);
    const Exhaustive truth(trial.role->state(), {}, is_errand ? 20'000 : 200);
    trial.least_cost = truth.LeastCost(trial.role->all_goals());
    trial.task = trial.role->TaskFor(trial.role->all_goals());
    trial.start = trial.task->Pack(trial.role->values());
    if (!truth.complete() || trial.task->IsGoal(trial.start.data())) return std::nullopt;
    return trial;
  }

  bool IsLeast(double cost) const { return cost <= *least_cost + 1e-9 * (1 + *least_cost); }

  void Check(const Result& result) const {
    EXPECT_FALSE(result.outcome == Outcome::kImpossible && least_cost) << "a false proof";
    if (!result.solved()) return;
    Walk walk(*task, start.data());
    for (OperatorId op : result.steps) ASSERT_TRUE(walk.Take(op));
    ASSERT_TRUE(task->IsGoal(walk.state()) && least_cost);
    EXPECT_NEAR(result.cost, walk.cost(), 1e-9 * (1 + walk.cost()));
    EXPECT_TRUE(!result.optimal || IsLeast(result.cost)) << "a false proof of the least cost";
  }

  std::string yaml;
  std::unique_ptr<CompiledExample> role;
  std::shared_ptr<const Task> task;
  PackedState start;
  std::optional<double> least_cost;
};

TEST(PortfolioTest, TurnsOfAnySizeInAnyOrderTellTheTruth) {
  int proofs = 0;
  int dropouts = 0;
  const auto seeds = Seeds(400);
  for (const uint64_t seed : seeds) {
    const std::optional<Trial> trial = Trial::Of(seed);
    if (!trial) continue;
    std::mt19937_64 random(seed);
    const SearchLimits limits = {.memory_bytes = size_t{4096} << random() % 12};
    Budget budget(limits);
    Portfolio portfolio(*trial->task, trial->role->values(), trial->start.data(), budget);
    Result result;
    for (int turn = 0; turn < 60 && !result.optimal && result.outcome != Outcome::kImpossible;
         ++turn) {
      const auto search = static_cast<Search>(random() % 5);
      if (result.solved() && (search == Search::kGreedy || search == Search::kBounds)) continue;
      const Result before = result;
      portfolio.Take(search, 1 << random() % 16, result);
      if (result.solved() && !before.solved())
        Shorten(*trial->task, trial->start.data(), budget, result);
      trial->Check(result);
      EXPECT_TRUE(!before.solved() || (result.solved() && result.cost <= before.cost));
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", turn " << turn << '\n' << trial->yaml;
    }
    proofs += result.optimal ? 1 : 0;
    dropouts += portfolio.can_prove() ? 0 : 1;
  }
  if (seeds.size() < 400) return;
  EXPECT_GT(proofs, 20);
  EXPECT_GT(dropouts, 0) << "A* never runs out of memory";
}

TEST(PortfolioTest, EachLocalSearchAloneFindsNearlyEveryLeastCost) {
  struct Tally {
    Search search;
    int solved = 0;
    int least = 0;
  };
  std::array<Tally, 2> tallies = {{{Search::kAnnealing}, {Search::kBeam}}};
  int solvable = 0;
  for (const uint64_t seed : Seeds(400)) {
    const std::optional<Trial> trial = Trial::Of(seed);
    if (!trial || !trial->least_cost) continue;
    ++solvable;
    for (Tally& tally : tallies) {
      const SearchLimits limits;
      Budget budget(limits);
      Portfolio portfolio(*trial->task, trial->role->values(), trial->start.data(), budget);
      Result result;
      for (int turn = 0; turn < 6 && !(result.solved() && trial->IsLeast(result.cost)); ++turn) {
        portfolio.Take(tally.search, 200'000, result);
      }
      trial->Check(result);
      ASSERT_FALSE(HasFailure()) << "seed " << seed << '\n' << trial->yaml;
      tally.solved += result.solved() ? 1 : 0;
      tally.least += result.solved() && trial->IsLeast(result.cost) ? 1 : 0;
    }
  }
  if (solvable < 100) return;
  for (const Tally& tally : tallies) {
    EXPECT_GE(tally.solved, 0.93 * solvable) << static_cast<int>(tally.search);
    EXPECT_GE(tally.least, 0.9 * solvable) << static_cast<int>(tally.search);
  }
}

// The variant of the operator that applies in a flat state with no travel, or null.
const FlatOperator* VariantHere(const FlatTask& flat, OperatorId op, const double* state) {
  const auto is_here = [&](const Position& one) { return state[one.variable] == one.place; };
  const auto [first, end] = flat.VariantsOf(op);
  for (const FlatOperator& variant : std::span(flat.operators).subspan(first, end - first)) {
    if (std::ranges::all_of(variant.positions, is_here) &&
        flat.quantities.AllHold(variant.conditions, state)) {
      return &variant;
    }
  }
  return nullptr;
}

TEST(PortfolioTest, AFlatTaskMeansWhatItsTaskDoes) {
  for (const uint64_t seed : Seeds(400)) {
    const std::string yaml = seed % 2 == 0 ? RandomErrand(seed) : RandomAmounts(seed).in_doubles;
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << yaml);
    CompiledExample role(yaml);
    const auto task = role.TaskFor(role.all_goals());
    const SearchLimits limits;
    Budget budget(limits);
    const std::optional<FlatTask> flat = Flatten(*task, role.values(), budget);
    if (!flat) continue;
    std::mt19937_64 random(seed);
    Walk walk(*task, task->Pack(role.values()).data());
    std::vector<double> state = flat->start;
    double cost = 0;
    for (int step = 0; step < 300 && task->operator_count() > 0; ++step) {
      const OperatorId op(random() % task->operator_count());
      const FlatOperator* variant = VariantHere(*flat, op, state.data());
      ASSERT_EQ(walk.Take(op), variant != nullptr) << "step " << step;
      if (variant == nullptr) continue;
      cost += flat->Cost(*variant, state.data());
      flat->Apply(*variant, state.data());
      ASSERT_EQ(walk.cost(), cost);
      ASSERT_EQ(task->IsGoal(walk.state()),
                flat->quantities.AllHold(flat->goal.conditions, state.data()));
    }
  }
}

}  // namespace
}  // namespace surefoot::search
