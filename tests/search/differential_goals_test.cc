// `each`, `when`, `utility` and `max_goals` on random roles. The reference is the exhaustive search
// of the same role with every goal and `when` written out, and the rules of ranking applied to
// that.

#include <algorithm>
#include <map>
#include <random>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/random_role.h"
#include "tests/search/seeds.h"

namespace surefoot {
namespace {

struct WrittenGoal {
  std::string name;
  std::string priority;
  std::string condition;
  std::string when;
  std::string utility;

  std::string Yaml(const std::string& more = "") const {
    return absl::StrCat("  - {name: \"", name, "\", priority: ", priority, ", condition: \"",
                        condition, "\"", more, "}\n");
  }
  std::string Keys() const {
    return absl::StrCat(", when: \"", when, "\", utility: \"", utility, "\"");
  }
};

// A random role, twice.
struct ShiftingRole {
  explicit ShiftingRole(uint64_t seed) : random(seed) {
    const std::string yaml = RandomRole(seed);
    const size_t begin = yaml.find("goals:\n") + std::string("goals:\n").size();
    const size_t end = std::min(yaml.find("invariants:"), yaml.find("actions:"));
    const Example plain(yaml);
    const auto flavor = static_cast<Flavor>(seed % kFlavors);
    std::vector<std::string> conditions;
    for (const Goal& goal : plain.world().role().goals) {
      conditions.push_back(
          absl::StrReplaceAll(plain.world().Describe(goal.condition), {{"\"", "'"}}));
    }
    std::vector<std::string> whens = {"true", "true", "b1", "!b2", "!(" + conditions[0] + ")"};
    std::vector<std::string> utilities = {"0", "2", "-1", "b1 ? 3 : 0.5"};
    if (flavor != Flavor::kFlags) utilities.insert(utilities.end(), {"n1", "x", "1 / n2"});

    std::string declared;
    for (const std::string& condition : conditions) {
      goals.push_back({absl::StrCat("g", goals.size()), Pick({"HIGH", "MEDIUM", "MEDIUM"}),
                       condition, Pick(whens), Pick(utilities)});
      declared += goals.back().Yaml(goals.back().Keys());
    }
    if (flavor == Flavor::kObjects) declared += AddGoalForEachRoom();
    std::string written;
    for (const WrittenGoal& goal : goals) written += goal.Yaml(goal.Keys());
    shifting = absl::StrCat(yaml.substr(0, begin), declared, yaml.substr(end));
    written_out = absl::StrCat(yaml.substr(0, begin), written, yaml.substr(end));
  }

  std::string AddGoalForEachRoom() {
    const WrittenGoal each = {
        "tend", "MEDIUM",
        Pick({"lit[@]", "!lit[@] || at == @", "load[@] >= 1",
              "any(door[@, q] && lit[q] for q in room)"}),
        Pick({"true", "at != @", "load[@] < 2", "all(!door[q, @] || b1 for q in room)"}),
        Pick({"0", "load[@]", "lit[@] ? 1 : 2"})};
    for (const std::string room : {"hall", "lab", "yard"}) {
      const auto in = [&](const std::string& text) {
        return absl::StrReplaceAll(text, {{"@", room}});
      };
      goals.push_back(
          {in("tend(@)"), each.priority, in(each.condition), in(each.when), in(each.utility)});
    }
    return absl::StrReplaceAll(each.Yaml(each.Keys() + ", each: {g: room}"), {{"@", "g"}});
  }

  std::string Pick(const std::vector<std::string>& texts) { return texts[random() % texts.size()]; }

  std::mt19937_64 random;
  std::vector<WrittenGoal> goals;
  std::string shifting;
  std::string written_out;
};

struct ExpectedVerdict {
  std::string name;
  std::vector<v1::Verdict> allowed;
};

// Returns the verdicts in the order of rank, and the goals that are kept.
std::vector<ExpectedVerdict> ApplyTheRules(const State& start, const Exhaustive& truth,
                                           const PlanQuery& query, unsigned& kept) {
  const std::vector<Goal>& goals = start.world().role().goals;
  const auto activity = [&](const Goal& goal) {
    const bool committed = std::ranges::count(query.committed, goal.name) > 0;
    return committed ? Value::Bool(true) : Evaluate(goal.when.value(), start);
  };
  std::vector<std::tuple<Priority, double, bool, int>> ranks;
  for (const Goal& goal : goals) {
    const Value utility = Evaluate(goal.utility.value(), start);
    const Value active = activity(goal);
    const bool holds = active.known() && (!active.is_true() || Holds(goal, start));
    ranks.emplace_back(goal.priority, utility.known() ? -utility.as_number() : 0, !holds,
                       ranks.size());
  }
  std::ranges::sort(ranks);

  std::vector<ExpectedVerdict> verdicts;
  int planned = 0;
  for (const auto& [priority, utility, is_open, index] : ranks) {
    const Goal& goal = goals[index];
    const unsigned bit = 1U << index;
    std::vector<v1::Verdict>& allowed = verdicts.emplace_back(ExpectedVerdict{goal.name}).allowed;
    if (activity(goal) == Value::Bool(false)) {
      allowed = {v1::VERDICT_INACTIVE};
    } else if (!activity(goal).known() || !Evaluate(goal.condition, start).known()) {
      allowed = {v1::VERDICT_UNKNOWN};
    } else if (is_open && query.max_goals > 0 && planned == query.max_goals) {
      allowed = {v1::VERDICT_DEFERRED};
    } else if (truth.LeastCost(kept | bit)) {
      kept |= bit;
      planned += is_open ? 1 : 0;
      allowed = {v1::VERDICT_PLANNED, is_open ? v1::VERDICT_PLANNED : v1::VERDICT_ALREADY_HOLDS};
    } else {
      // That it is impossible even alone may be harder to prove than a conflict.
      if (kept != 0) allowed.push_back(v1::VERDICT_CONFLICT);
      if (!truth.LeastCost(bit)) allowed.push_back(v1::VERDICT_UNREACHABLE);
    }
  }
  return verdicts;
}

TEST(DifferentialTest, GoalsThatShiftAgreeWithTheirRulesWrittenOut) {
  std::map<v1::Verdict, int> seen;
  const auto seeds = Seeds(500);
  for (const uint64_t seed : seeds) {
    ShiftingRole role(seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << role.shifting);
    const Example shifting(role.shifting);
    const Example written_out(role.written_out);
    const Exhaustive truth(written_out.state(), {}, 200);
    if (!truth.complete()) continue;
    for (int max_goals = 0; max_goals < 3; ++max_goals) {
      PlanQuery query = {.max_goals = max_goals};
      if (role.random() % 2 == 0) query.committed = {role.Pick({"g0", "g1", "tend(lab)"})};
      unsigned kept = 0;
      const auto expected = ApplyTheRules(written_out.state(), truth, query, kept);
      const v1::Plan plan = shifting.Explain(query);
      ASSERT_EQ(plan.goals_size(), std::ssize(expected));
      for (int rank = 0; rank < plan.goals_size(); ++rank) {
        const v1::GoalVerdict& goal = plan.goals(rank);
        ASSERT_EQ(goal.name(), expected[rank].name) << plan.DebugString();
        ASSERT_GT(std::ranges::count(expected[rank].allowed, goal.verdict()), 0)
            << goal.name() << ", at most " << max_goals << '\n'
            << plan.DebugString();
        ++seen[goal.verdict()];
      }
      ASSERT_TRUE(plan.optimal());
      ASSERT_NEAR(plan.cost(), truth.LeastCost(kept).value(), 1e-9 * (1 + plan.cost()));
    }
  }
  if (seeds.size() >= 500) {
    EXPECT_EQ(seen.size(), 7U) << "some verdict other than LIMIT_REACHED is never exercised";
  }
}

}  // namespace
}  // namespace surefoot
