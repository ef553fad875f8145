// Goals for each of many objects, which are planned in batches.

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/search/example.h"
#include "tests/search/seeds.h"

namespace surefoot {
namespace {

using ::testing::ElementsAre;

std::string Objects(const char* prefix, int count) {
  std::string names;
  for (int i = 0; i < count; ++i) absl::StrAppend(&names, i == 0 ? "" : ", ", prefix, i);
  return names;
}

// Each parcel takes a stamp, and `p7` has no address.
Example Post(int parcels, int stamps) {
  return Example(absl::StrCat("name: Post\ntypes: {parcel: [", Objects("p", parcels), R"(]}
state: {"addressed[parcel]": true, "addressed[p7]": false, "sent[parcel]": false, "urgency[parcel]": 0,
        stamps: )",
                              stamps, R"(}
goals: [{name: ship, each: {p: parcel}, condition: "sent[p]", utility: "urgency[p]"}]
actions:
  - {name: send, parameters: {p: parcel}, precondition: "addressed[p] and stamps > 0",
     postcondition: "sent[p] = true; stamps -= 1"}
)"));
}

// It carries one parcel at a time, and must be at the depot in the end.
Example Courier(int parcels) {
  return Example(absl::StrCat("name: Courier\ntypes: {parcel: [", Objects("p", parcels), R"(]}
state: {"held[parcel]": false, "done[parcel]": false, free: true, away: false}
goals:
  - {name: home, condition: not away, priority: HIGH}
  - {name: ship, each: {p: parcel}, condition: "done[p]"}
actions:
  - {name: take, parameters: {p: parcel}, precondition: free and not away,
     postcondition: "held[p] = true; free = false"}
  - {name: leave, parameters: {p: parcel}, precondition: "held[p] and away",
     postcondition: "held[p] = false; done[p] = true; free = true"}
  - {name: go, postcondition: away = true}
  - {name: return, postcondition: away = false}
)"));
}

int Count(const v1::Plan& plan, v1::Verdict verdict) {
  return static_cast<int>(std::ranges::count(plan.goals(), verdict, &v1::GoalVerdict::verdict));
}

const v1::GoalVerdict& VerdictOn(const v1::Plan& plan, const std::string& name) {
  return *std::ranges::find(plan.goals(), name, &v1::GoalVerdict::name);
}

TEST(ManyGoalsTest, OneThatIsUnreachableStopsNoOtherAndThePlanIsProvenCheapest) {
  const v1::Plan plan = Post(200, 1000).Set("urgency[p150]", Value::Int(1)).Explain();
  EXPECT_EQ(Count(plan, v1::VERDICT_PLANNED), 199);
  EXPECT_EQ(VerdictOn(plan, "ship(p7)").verdict(), v1::VERDICT_UNREACHABLE);
  EXPECT_THAT(VerdictOn(plan, "ship(p7)").explanation(), ::testing::HasSubstr("addressed[p7]"));
  EXPECT_EQ(plan.steps_size(), 199);
  EXPECT_TRUE(plan.optimal());
}

TEST(ManyGoalsTest, ALongPlanIsInTheOrderOfRankWhereItsTiesAllow) {
  Example post(absl::StrCat("name: Post\ntypes: {parcel: [", Objects("p", 50), R"(]}
state: {"packed[parcel]": false, "sent[parcel]": false, "urgency[parcel]": 0}
goals: [{name: ship, each: {p: parcel}, condition: "sent[p]", utility: "urgency[p]"}]
actions:
  - {name: send, parameters: {p: parcel}, precondition: "packed[p]", postcondition: "sent[p] = true"}
  - {name: pack, parameters: {p: parcel}, postcondition: "packed[p] = true"}
)"));
  std::string expected;
  for (int rank = 0; rank < 50; ++rank) {
    const std::string parcel = absl::StrCat("p", rank * 7 % 50);
    post.Set("urgency[" + parcel + "]", Value::Int(-rank));
    absl::StrAppend(&expected, rank == 0 ? "" : ", ", "pack ", parcel, ", send ", parcel);
  }
  EXPECT_EQ(StepsOf(post.Explain()), expected);
}

TEST(ManyGoalsTest, WhatIsScarceGoesToTheBestRanked) {
  const v1::Plan plan = Post(60, 40).Set("urgency[p59]", Value::Int(1)).Explain();
  for (int parcel = 0; parcel < 60; ++parcel) {
    const bool fits = parcel < 40 || parcel == 59;
    EXPECT_EQ(VerdictOn(plan, absl::StrCat("ship(p", parcel, ")")).verdict(),
              parcel == 7 ? v1::VERDICT_UNREACHABLE
              : fits      ? v1::VERDICT_PLANNED
                          : v1::VERDICT_CONFLICT)
        << parcel;
  }
}

TEST(ManyGoalsTest, AnUnreachableOneTakesNoPlace) {
  for (const int stamps : {1000, 9}) {
    const v1::Plan plan = Post(60, stamps).Explain({.max_goals = 10});
    EXPECT_EQ(Count(plan, v1::VERDICT_PLANNED), std::min(stamps, 10));
    EXPECT_EQ(Count(plan, v1::VERDICT_UNREACHABLE), 1);
    EXPECT_EQ(Count(plan, v1::VERDICT_DEFERRED), stamps > 10 ? 49 : 0);
  }
}

TEST(ManyGoalsTest, BatchesKeepHigherGoalsAndMayNeedAnotherGoalsObject) {
  const v1::Plan plan = Courier(150)
                            .Set("held[p149]", Value::Bool(true))
                            .Set("free", Value::Bool(false))
                            .Explain({.strategy = Strategy::kFast});
  EXPECT_EQ(Count(plan, v1::VERDICT_PLANNED), 151);
  EXPECT_EQ(plan.cost(), 150 * 4 - 1);
  EXPECT_THAT(plan.steps(plan.steps_size() - 1).serves_goals(), ElementsAre("home"));
}

TEST(ManyGoalsTest, BatchesThatLeadToADeadEndGiveWayToOnePlanForAll) {
  const v1::Plan plan =
      Example(absl::StrCat("name: Ferry\ntypes: {parcel: [", Objects("p", 150), R"(]}
state: {"on[parcel]": false, "done[parcel]": false, gone: false}
goals: [{name: ship, each: {p: parcel}, condition: "done[p]"}]
actions:
  - {name: load, parameters: {p: parcel}, precondition: not gone, postcondition: "on[p] = true"}
  - {name: sail, postcondition: gone = true}
  - {name: land, parameters: {p: parcel}, precondition: "on[p] and gone", postcondition: "done[p] = true"}
)"))
          .Explain();
  EXPECT_EQ(Count(plan, v1::VERDICT_PLANNED), 150);
}

TEST(ManyGoalsTest, EachWaitsForItsOwnEntryAndLacksOnlyItsOwnCalls) {
  for (const int parcels : {4, 40}) {
    const Example post(absl::StrCat("name: Post\ntypes: {parcel: [", Objects("p", parcels), R"(]}
state: {"paid[parcel]": {initial: false, external: true}, "held[parcel]": false, "done[parcel]": false, free: true}
goals: [{name: ship, each: {p: parcel}, condition: "done[p]"}]
actions:
  - {name: take, parameters: {p: parcel}, precondition: "free and paid[p]", postcondition: "held[p] = true; free = false"}
  - {name: leave, parameters: {p: parcel}, precondition: "held[p]", postcondition: "held[p] = false; done[p] = true; free = true"}
)"));
    const v1::Plan plan = post.Explain({.excluded = {post.CallOf("leave p0")}});
    for (int parcel = 1; parcel < parcels; ++parcel) {
      const v1::GoalVerdict& goal = VerdictOn(plan, absl::StrCat("ship(p", parcel, ")"));
      const std::string entry = absl::StrCat("paid[p", parcel, "]");
      EXPECT_THAT(goal.waits_for(), ElementsAre(entry));
      EXPECT_THAT(goal.explanation(), ::testing::HasSubstr("needs `" + entry));
      EXPECT_FALSE(goal.lacks_calls());
    }
  }
}

// A parcel needs an address, stamps by its weight, and a locker that another may want too. So the
// rule of keeping comes to handing those out in the order of rank.
TEST(ManyGoalsTest, TheGoalsThatAreKeptAreThoseThatTheRuleKeeps) {
  for (const uint64_t seed : Seeds(12)) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    std::mt19937_64 random(seed);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    const int parcels = 34 + below(seed % 4 == 0 ? 130 : 20);
    Example post(absl::StrCat("name: Post\ntypes: {parcel: [", Objects("p", parcels),
                              "], locker: [", Objects("l", parcels), R"(]}
state: {"addressed[parcel]": true, "sent[parcel]": false, "urgency[parcel]": 0, "weight[parcel]": 1,
        "to[parcel]": {type: locker}, "full[locker]": false, stamps: 0}
goals: [{name: ship, each: {p: parcel}, condition: "sent[p]", utility: "urgency[p]"}]
actions:
  - {name: send, parameters: {p: parcel},
     precondition: "addressed[p] and stamps >= weight[p] and not full[to[p]]",
     postcondition: "sent[p] = true; stamps -= weight[p]; full[to[p]] = true"}
)"));
    struct Parcel {
      int lateness, number, weight, locker;
      bool addressed;
    };
    std::vector<Parcel> all;
    for (int number = 0; number < parcels; ++number) {
      const Parcel& one = all.emplace_back(Parcel{
          below(3), number, 1 + below(2), below(20) == 0 ? below(parcels) : number, below(15) > 0});
      const std::string key = absl::StrCat("[p", number, "]");
      post.Set("urgency" + key, Value::Int(-one.lateness))
          .Set("weight" + key, Value::Int(one.weight))
          .Set("to" + key, Value::String(absl::StrCat("l", one.locker)))
          .Set("addressed" + key, Value::Bool(one.addressed));
    }
    int stamps = parcels + below(parcels);
    int places = seed % 3 == 0 ? 1 + below(parcels) : parcels;
    const v1::Plan plan = post.Set("stamps", Value::Int(stamps)).Explain({.max_goals = places});

    std::ranges::stable_sort(all, {}, &Parcel::lateness);
    std::vector<bool> full(parcels);
    for (int rank = 0; rank < parcels; ++rank) {
      const Parcel& one = all[rank];
      const bool fits = one.weight <= stamps && !full[one.locker];
      const v1::Verdict expected = places == 0      ? v1::VERDICT_DEFERRED
                                   : !one.addressed ? v1::VERDICT_UNREACHABLE
                                   : fits           ? v1::VERDICT_PLANNED
                                                    : v1::VERDICT_CONFLICT;
      ASSERT_EQ(plan.goals(rank).name(), absl::StrCat("ship(p", one.number, ")"));
      ASSERT_EQ(plan.goals(rank).verdict(), expected) << plan.goals(rank).DebugString();
      if (expected != v1::VERDICT_PLANNED) continue;
      stamps -= one.weight;
      full[one.locker] = true;
      --places;
    }
  }
}

TEST(ManyGoalsTest, TheEffortGrowsNoFasterThanThePlan) {
  const auto effort = [](int parcels) {
    return Courier(parcels).Explain({.strategy = Strategy::kFast}).stats().effort();
  };
  EXPECT_LE(effort(800), 5 * effort(200));
}

}  // namespace
}  // namespace surefoot
