#include "planner/roles/check_role.h"

#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "planner/expressions/limits.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

v1::Role RoleMessage(const std::string& text) {
  v1::Role role;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &role)) << text;
  if (role.name().empty()) role.set_name("Role");
  return role;
}

TEST(CheckRoleTest, FillsInDefaults) {
  const CheckedRole checked = CheckRole(RoleMessage(R"(
    state {name: "x" type: VALUE_TYPE_DOUBLE initial {int_value: 2}}
    goals {name: "go" condition: "x > 3"}
    actions {name: "go" postcondition: "x += 1" fulfills: "go"})"));
  ASSERT_NE(checked.role, nullptr) << Shown(checked.diagnostics);
  EXPECT_EQ(checked.role->vocabulary.variables[0].initial, Value::Double(2));
  EXPECT_EQ(checked.role->goals[0].priority, Priority::kMedium);
  const Action& action = checked.role->actions[0];
  EXPECT_EQ(action.cost.constant, Value::Int(1));
  EXPECT_EQ(action.timeout, absl::Minutes(10));
  EXPECT_EQ(action.max_attempts, 1);
  EXPECT_FALSE(action.guarded());
}

TEST(CheckRoleTest, SplitsInvariantsAndGuardsTheirWriters) {
  const State state = StateOfRole(R"(
name: Role
state: {a: 1, b: 1, c: 1}
invariants: [a > 0 and (b > 0 and a < b)]
actions: [{name: b, postcondition: b = 2}, {name: c, postcondition: c = a}]
)");
  const Role& role = state.world().role();
  EXPECT_EQ(role.invariants.size(), 3);
  EXPECT_THAT(role.actions[0].invariants, ElementsAre(1, 2));
  EXPECT_FALSE(role.actions[1].guarded());
}

TEST(CheckRoleTest, GivesEachMistakeOnceWithItsFieldPath) {
  const std::string n = "state {name: 'n' initial {int_value: 1}} ";
  const std::string open =
      "types {name: 'room' objects: 'lab'} state {name: 'open' keys: 'room' type: 1} ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {n + n, "state[1].name: there are two variables named `n`"},
      {"state {name: 'n'} goals {name: 'g' condition: 'n > 0'}", "state[0].type: `n` has no type"},
      {"state {name: 'n' type: 9}", "state[0].type: unknown value type 9"},
      {"state {name: 'n' type: 2 initial {double_value: 0.5}}", "state[0].initial: `n` is an int"},
      {"state {name: 'n' initial {double_value: nan}}", "state[0].initial: a value cannot be NaN"},
      {"state {name: 'n' type: 2 values: 'a'}", "state[0].values: `n` is an int"},
      {"state {name: 's' values: 'a' values: 'a'}", "state[0].values[1]: `a` is listed twice"},
      {"state {name: 's' values: 'a' initial {string_value: 'b'}}", "state[0].initial: `b` is not"},
      {"state {name: 'or' type: 1}", "state[0].name: the name `or` is a word of"},
      {"state {name: 'n' type: 1 keys: 'room'}", "state[0].keys[0]: unknown type `room`"},
      {"types {name: 'a' parent: 'b'} types {name: 'b' parent: 'a'}", "types[0].parent: the type"},
      {"types {name: 'a' objects: 'x'} types {name: 'b' objects: 'x'}",
       "types[1].objects[0]: there"},
      {open + "initial_entries {key: 'open[lob]' value {}}", "initial_entries[\"open[lob]\"]: "},
      {n + "initial_entries {key: 'n' value {}}", "initial_entries[\"n\"]: `n` has no keys"},
      {open + "state {name: 'lab' object_type: 'room'}", "state[1].name: `lab` names both an"},
      {open + "initial_entries {key: 'open[room]' value {}}",
       "initial_entries[\"open[room]\"]: `open[room]`: `room` is not an object of type `room`; "
       "that is a type"},
      {"goals {name: 'g'}", "goals[0].condition: the goal `g` has no condition"},
      {"goals {condition: 'true'}", "goals[0].name: a goal needs a name"},
      {"goals {name: 'g' condition: 'true' priority: 7}", "goals[0].priority: unknown priority 7"},
      {"goals {name: 'g' condition: '\"é\" == nope'}", "goals[0].condition, column 8: unknown"},
      {"actions {name: 'a'} actions {name: 'a'}", "actions[1].name: there are two actions"},
      {"actions {name: 'a' cost: '-1'}", "actions[0].cost: a cost cannot be negative"},
      {"actions {name: 'a' cost: '1 - abs(-2)'}", "actions[0].cost: a cost cannot be negative"},
      {"actions {name: 'a' cost: '1 / 0'}", "actions[0].cost: this cost overflows or divides"},
      {"actions {name: 'a' timeout {}}", "actions[0].timeout: a timeout must be above zero"},
      {"actions {name: 'a' max_attempts: -1}", "actions[0].max_attempts: "},
      {"actions {name: 'a' fulfills: 'g'}", "actions[0].fulfills[0]: unknown goal `g`"},
      {open + "actions {name: 'a' parameters {name: 'r' type: 'rom'} precondition: 'open[r]'}",
       "actions[0].parameters[0].type: unknown type `rom`; did you mean `room`?"},
      {open + "actions {name: 'a' parameters {name: 'open' type: 'room'}}",
       "actions[0].parameters[0].name: `open` is already a variable"},
      {n + "invariants: 'n'", "invariants[0], column 1: `n` is an int, not a condition"},
  };
  for (const auto& [text, mistake] : cases) {
    const CheckedRole checked = CheckRole(RoleMessage(text));
    EXPECT_EQ(checked.role, nullptr) << text;
    EXPECT_EQ(checked.diagnostics.size(), 1) << Shown(checked.diagnostics);
    EXPECT_THAT(Shown(checked.diagnostics), StartsWith(mistake));
  }
}

TEST(CheckRoleTest, TakesTenThousandActionsAndCapsTheirMistakes) {
  v1::Role role = RoleMessage("");
  for (int i = 0; i < 10'000; ++i) {
    v1::Variable& variable = *role.add_state();
    variable.set_name(absl::StrCat("variable", i));
    variable.set_type(v1::VALUE_TYPE_BOOL);
    v1::Action& action = *role.add_actions();
    action.set_name(variable.name());
    action.set_postcondition(variable.name() + " = true");
  }
  EXPECT_NE(CheckRole(role).role, nullptr);
  for (v1::Action& action : *role.mutable_actions()) action.set_precondition(action.name() + "x");
  const Diagnostics diagnostics = CheckRole(role).diagnostics;
  ASSERT_EQ(diagnostics.size(), kMaxMistakes + 1);
  EXPECT_EQ(diagnostics.front().hint(), "did you mean `variable0`?");
  EXPECT_THAT(diagnostics.back().message(), HasSubstr("more mistakes"));
}

TEST(CheckRoleTest, RefusesARoleThatIsTooLarge) {
  v1::Role role = RoleMessage("");
  role.mutable_description()->resize(kMaxRoleBytes, 'a');
  EXPECT_EQ(Shown(CheckRole(role).diagnostics), "the role is larger than 16 MiB");
}

TEST(CheckRoleTest, RefusesTooDeepAHierarchy) {
  v1::Role role = RoleMessage("types {name: 't0'}");
  for (int i = 1; i <= kMaxTypeDepth + 1; ++i) {
    v1::ObjectType& type = *role.add_types();
    type.set_name(absl::StrCat("t", i));
    type.set_parent(absl::StrCat("t", i - 1));
  }
  EXPECT_EQ(Shown(CheckRole(role).diagnostics),
            "types[101].parent: a type cannot have over 100 ancestors");
}

TEST(CheckGoalsTest, KnowsTheInstancesObjects) {
  const State state = StateOfRole("{name: R, types: {room: []}, state: {'open[room]': false}}",
                                  {{"room", {"lab"}}});
  const auto check = [&](const std::string& condition) {
    return CheckGoals(RoleMessage("goals {name: 'g' condition: '" + condition + "'}").goals(),
                      state.world().role().vocabulary, state.world().objects());
  };
  EXPECT_EQ(Shown(check("open[lab]").diagnostics), "");
  EXPECT_THAT(Shown(check("open[lob]").diagnostics), HasSubstr("did you mean `lab`?"));
}

}  // namespace
}  // namespace surefoot
