// Goals for each of many objects, which are planned in batches.

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/search/example.h"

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

TEST(ManyGoalsTest, TheEffortGrowsNoFasterThanThePlan) {
  const auto effort = [](int parcels) {
    return Courier(parcels).Explain({.strategy = Strategy::kFast}).stats().effort();
  };
  EXPECT_LE(effort(600), 4 * effort(150));
}

}  // namespace
}  // namespace surefoot
