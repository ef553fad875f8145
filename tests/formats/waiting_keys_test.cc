// The keys for observing, waiting and finishing, and json data.

#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/message_differencer.h"
#include "planner/base/times.h"
#include "planner/expressions/limits.h"
#include "planner/formats/role_file.h"
#include "planner/formats/role_yaml.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kInspector[] = R"(
name: Inspector
types: {door: [north, south]}
state:
  at: {type: door, initial: north}
  open[door]: {type: bool}
  notes: {type: json, initial: {id: 7, tags: [a, "8"], gone: null}}
  n: 0
finish: known(notes) and n > 0
retention: 30d
actions:
  - {name: peek, observes: ["open[at]", notes], within: 72h, backoff: 1.5s, cooldown: 1d12h}
  - {name: leave, forgets: open, postcondition: n += 1}
)";

State InspectorState() { return State(World::Create(ReadRoleFile(kInspector, "").role).value()); }

std::string MistakesIn(const std::string& rest) {
  const std::string head = "name: R\ntypes: {t: [a]}\nstate: {n: 0, j: {type: json}, 'f[t]': 1}\n";
  std::string text;
  for (const v1::Diagnostic& one : ReadRoleFile(head + rest, "").diagnostics) {
    absl::StrAppend(&text, one.line(), ": ", one.message());
  }
  return text;
}

TEST(WaitingKeysTest, AreRead) {
  const State state = InspectorState();
  const World& world = state.world();
  const Role& role = world.role();
  EXPECT_EQ(role.retention, absl::Hours(30 * 24));
  EXPECT_FALSE(Evaluate(role.finish.value(), state).is_true());
  EXPECT_EQ(role.actions[0].within, absl::Hours(72));
  EXPECT_EQ(role.actions[0].backoff, absl::Milliseconds(1500));
  EXPECT_EQ(role.actions[0].cooldown, absl::Hours(36));
  const auto slot = [&](const char* name) { return world.FindSlot(name).value(); };
  EXPECT_EQ(state.Get(slot("notes")).as_string(), R"({"id":7,"tags":["a","8"],"gone":null})");
  EXPECT_THAT(Observed({0}, state),
              testing::UnorderedElementsAre(slot("open[north]"), slot("notes")));
  EXPECT_THAT(Forgotten({1}, state),
              ElementsAre(testing::Field(&Change::slot, slot("open[north]")),
                          testing::Field(&Change::slot, slot("open[south]"))));
}

TEST(WaitingKeysTest, AreWrittenSoThatTheyReadBack) {
  const v1::Role role = ReadRoleFile(kInspector, "").definition;
  const std::string text = WriteRoleYaml(role);
  EXPECT_TRUE(
      google::protobuf::util::MessageDifferencer::Equals(ReadRoleFile(text, "").definition, role))
      << text;
}

TEST(WaitingKeysTest, MistakesNameTheirCause) {
  for (const auto& [action, message] : std::vector<std::pair<std::string, std::string>>{
           {"observes: [m]", "4: unknown name `m`"},
           {"observes: [n + 1]", "4: `n + 1` is not a variable or an entry of one"},
           {"observes: [n, n]", "4: `n` is listed twice"},
           {"observes: n, postcondition: n = 1", "4: `n` is also assigned by this action"},
           {"observes: 'f[a]', forgets: f", "4: `f` is also observed by this action"},
           {"precondition: j == 'x'", "4: `j` is json, and expressions can ask only whether"},
           {"postcondition: j = 'x'", "4: `j` is json"},
           {"within: 0s", "4: `within` must be above zero and at most 365 days"},
           {"backoff: -1s", "4: a backoff must be above zero"},
           {"cooldown: soon", "4: `cooldown` must be a duration"}}) {
    EXPECT_THAT(MistakesIn("actions: [{name: a, " + action + "}]"), testing::StartsWith(message));
  }
  EXPECT_THAT(MistakesIn("finish: n"), HasSubstr("`n` is an int, not a condition"));
  EXPECT_THAT(MistakesIn("finish: ''"), HasSubstr("`finish` is blank"));
}

TEST(WaitingKeysTest, DaysComeFirstInADuration) {
  EXPECT_EQ(ParseDuration("0.5d"), absl::Hours(12));
  for (const char* text : {"d", "1h2d", "1d1d", "-1d", "1d-1h", "inf"}) {
    EXPECT_EQ(ParseDuration(text), std::nullopt) << text;
  }
}

TEST(JsonTest, TakesJsonAndScalarsAndRefusesTheRestWithoutQuotingIt) {
  const State state = InspectorState();
  const World& world = state.world();
  const auto fit = [&](const Value& value, const char* name = "notes") {
    const absl::StatusOr<Value> fitted = world.Fit(world.FindSlot(name).value(), value);
    return fitted.ok() ? fitted->as_string() : std::string(fitted.status().message());
  };
  EXPECT_EQ(fit(Value::Json("[9007199254740993]")), "[9007199254740993]");
  EXPECT_EQ(fit(Value::String("a\"\n")), R"("a\"\n")");
  EXPECT_EQ(fit(Value::Double(0.5)), "0.5");
  for (const std::string& text :
       {std::string("{secret: 1}"), std::string(), std::string("1\0x", 3), std::string("NaN")}) {
    EXPECT_EQ(fit(Value::Json(text)), "the value of `notes` is not valid JSON");
  }
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(fit(Value::Json(nested(kMaxJsonDepth))), nested(kMaxJsonDepth));
  EXPECT_THAT(fit(Value::Json(nested(200'000))), HasSubstr("nests over 100 levels"));
  EXPECT_THAT(fit(Value::Json("\"secret\""), "n"), Not(HasSubstr("secret")));
  EXPECT_EQ(ToString(Value::Json("\"secret\"")), "json of 8 bytes");
}

TEST(JsonTest, ARolesOwnTypeOfThatNameComesFirst) {
  const RoleFile file = ReadRoleFile("name: R\ntypes: {json: [a]}\nstate: {v: {type: json}}", "");
  EXPECT_EQ(file.definition.state(0).object_type(), "json");
}

}  // namespace
}  // namespace surefoot
