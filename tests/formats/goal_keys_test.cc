// A goal's `each`, `when` and `utility`.

#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "planner/formats/role_file.h"
#include "planner/formats/role_yaml.h"
#include "planner/semantics/goals.h"

namespace surefoot {
namespace {

using ::testing::HasSubstr;

std::string WithGoals(const std::string& goals) {
  return "name: R\ntypes: {t: [a, b (2)]}\nstate: {n: 0, 'f[t]': 1}\ngoals: [" + goals + "]";
}

std::string FirstMistake(const std::string& yaml) {
  const Diagnostics mistakes = ReadRoleFile(yaml, "").diagnostics;
  return mistakes.empty() ? "" : mistakes[0].message();
}

TEST(GoalKeysTest, AreWrittenAsTheyWereRead) {
  const RoleFile file = ReadRoleFile(
      WithGoals(
          "{name: g, each: {x: t, y: t}, when: 'f[x] > 1', condition: 'f[y] < 1', utility: 2.5}"),
      "");
  ASSERT_NE(file.role, nullptr);
  EXPECT_EQ(ReadRoleFile(WriteRoleYaml(file.definition), "").definition.DebugString(),
            file.definition.DebugString());
}

TEST(GoalKeysTest, EachGroundGoalIsFoundByItsName) {
  const auto role =
      ReadRoleFile(WithGoals("{name: g, each: {x: t, y: t}, condition: 'f[x] < f[y]'}"), "").role;
  const World world(role);
  const std::vector<Goal> ground = GroundGoals(role->goals, world);
  ASSERT_EQ(ground.size(), 4U);
  EXPECT_EQ(ground[1].name, "g(a, b (2))");
  for (const Goal& goal : ground) {
    EXPECT_EQ(FindGoal(role->goals, goal.name, world).value().objects, goal.objects);
  }
  for (const char* name : {"g", "g()", "g(a)", "g(a, c)", "g(a, a, a)", "h(a, a)"}) {
    EXPECT_FALSE(FindGoal(role->goals, name, world)) << name;
  }
}

TEST(GoalKeysTest, MistakesAreNamed) {
  for (const auto& [keys, mistake] : std::initializer_list<std::pair<const char*, const char*>>{
           {"each: {x: tt}", "`tt`"},
           {"each: {n: t}", "`n` is already a variable"},
           {"each: t", "`each`"},
           {"when: n", "`n`"},
           {"when: ''", "`when` is blank"},
           {"utility: n > 1", "number"},
           {"utility: 'f[x]'", "`x`"}}) {
    const std::string text =
        FirstMistake(WithGoals(absl::StrCat("{name: g, condition: n > 0, ", keys, "}")));
    EXPECT_THAT(text, HasSubstr(mistake)) << keys;
  }
  EXPECT_THAT(
      FirstMistake(WithGoals(
          "{name: g, each: {x: t}, condition: 'f[x] > 0'}, {name: g(a), condition: n > 0}")),
      HasSubstr("`g(a)` is named like the goals that `g` makes"));
  EXPECT_THAT(FirstMistake("{name: R, goals: [{name: g, each: {p: parcel}, condition: 'true'}]}"),
              HasSubstr("`parcel`"));
}

TEST(GoalKeysTest, TooManyGoalsAreRefused) {
  std::string each;
  for (int i = 0; i < 17; ++i) absl::StrAppend(&each, "x", i, ": t, ");
  EXPECT_THAT(FirstMistake(WithGoals("{name: g, each: {" + each + "}, condition: n > 0}")),
              HasSubstr("the goals would take over"));
}

}  // namespace
}  // namespace surefoot
