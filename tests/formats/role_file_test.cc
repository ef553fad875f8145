#include "planner/formats/role_file.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/message_differencer.h"
#include "planner/formats/role_yaml.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

using google::protobuf::util::MessageDifferencer;
using testing::HasSubstr;
using testing::StartsWith;

constexpr char kCleanRole[] = R"(name: Café
description: Serves 😀
types:
  table: [t1]
  booth: {parent: table, objects: [b 2]}
state:
  santé: 30
  switch: on
  code: {type: string, initial: 007}
  ready: {type: bool, external: true}
  at: {type: table, initial: t1}
  bill[table]: 0.0
  bill[b 2]: 4
invariants: [santé > 0]
goals:
  - {name: rested, condition: santé > 50 and switch == 'on', priority: CRITICAL}
actions:
  - name: rest
    parameters: {to: booth}
    precondition: not ready
    postcondition: santé = 100, bill[to] += 1
    fulfills: [rested]
    cost: 2.5
    idempotent: true
    timeout: 1m30.5s
    max_attempts: 3
)";

void ExpectSameAsClean(const std::string& text) {
  const RoleFile file = ReadRoleFile(text, "");
  ASSERT_EQ(Shown(file.diagnostics), "") << text;
  EXPECT_TRUE(MessageDifferencer::Equals(file.definition, ReadRoleFile(kCleanRole, "").definition))
      << text;
}

// The text of the file that each mistake covers.
std::string Underlined(const std::string& text) {
  std::string marked;
  for (const v1::Diagnostic& diagnostic : ReadRoleFile(text, "").diagnostics) {
    SourceCursor cursor(text);
    cursor.SkipTo({diagnostic.line(), diagnostic.column()});
    const std::string_view from = cursor.rest();
    cursor.SkipTo({diagnostic.line(), diagnostic.column() + diagnostic.length()});
    marked.append("<").append(from.substr(0, from.size() - cursor.rest().size())).append(">");
  }
  return marked;
}

TEST(RoleFileTest, ReadsEveryField) {
  const RoleFile file = ReadRoleFile(kCleanRole, "");
  ASSERT_EQ(Shown(file.diagnostics), "");
  const std::vector<Variable>& variables = file.role->vocabulary.variables;
  EXPECT_EQ(variables[1].initial, Value::String("on"));
  EXPECT_EQ(variables[2].initial, Value::String("007"));
  EXPECT_TRUE(variables[3].external && !variables[3].initial.known());
  EXPECT_EQ(variables[4].object_type, 0);
  EXPECT_EQ(
      file.role->initial_values.Get(OrThrow(FindSlot(*file.role, file.role->objects, "bill[b 2]"))),
      Value::Double(4));
  EXPECT_EQ(file.role->goals[0].priority, Priority::kCritical);
  const Action& action = file.role->actions[0];
  EXPECT_EQ(action.parameters[0].type, 1);
  EXPECT_EQ(action.cost.constant, Value::Double(2.5));
  EXPECT_EQ(action.timeout, absl::Milliseconds(90'500));
  EXPECT_TRUE(action.idempotent && action.max_attempts == 3);
}

TEST(RoleFileTest, FilesAsPeopleSaveThemGiveTheSameRole) {
  const std::vector<std::pair<std::string, std::string>> edits = {
      {"\n", "\r\n"},
      {"\n", "\r"},
      {"\n", "  \n\n"},
      {"name: Café", "\xEF\xBB\xBFname: Café"},
      {"name: Café", "%YAML 1.2\n---\nname: Café # here"},
      {"\n", "\t\n \t\n\t# note\n"},
      {"CRITICAL", "critical"},
      {"true", "True"},
      {"not ready", "not\n      ready"},
      {"not ready", ">-\n      not\n      ready"},
      {"Serves 😀", R"("Serves \ud83d\ude00")"},
      {"[rested]", "rested"},
      {"1m30.5s", "90.5"},
      {"bill[table]: 0.0", "bill: {keys: [table], initial: 0.0}"},
  };
  for (const auto& [from, to] : edits) {
    ExpectSameAsClean(absl::StrReplaceAll(kCleanRole, {{from, to}}));
  }
}

TEST(RoleFileTest, ReadsJsonWithTabs) {
  const RoleFile file = ReadRoleFile(
      "\t{\n\t\"name\":\t\"a\\/b\",\n\t\"state\": {\n\t\t\"n\":1,\n\t\t\"s\": \"1\"\n\t}\n}\n\t\n",
      "");
  ASSERT_EQ(Shown(file.diagnostics), "");
  EXPECT_EQ(file.role->name, "a/b");
  EXPECT_EQ(file.role->vocabulary.variables[1].initial, Value::String("1"));
}

// The first line of each file names the lines that must be reported.
TEST(RoleFileTest, RefusesEachBadRoleAtJustItsLines) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(SUREFOOT_SOURCE_DIR "/tests/formats/bad")) {
    std::stringstream stream;
    stream << std::ifstream(entry.path()).rdbuf();
    const std::string text = stream.str();
    std::multiset<int> expected;
    for (size_t at = text.find("line "); at < text.find('\n'); at = text.find("line ", at + 1)) {
      expected.insert(std::stoi(text.substr(at + 5)));
    }
    const RoleFile file = ReadRoleFile(text, entry.path().string());
    std::multiset<int> reported;
    for (const v1::Diagnostic& diagnostic : file.diagnostics) {
      reported.insert(diagnostic.line());
      EXPECT_NE(diagnostic.hint(), "");
    }
    EXPECT_EQ(file.role, nullptr);
    EXPECT_EQ(reported, expected) << Shown(file.diagnostics);
    ++files;
  }
  EXPECT_GE(files, 8);
}

TEST(RoleFileTest, UnderlinesAMistakeInEveryStyleOfScalar) {
  for (const char* condition :
       {"é == 'é' and wrong", "é == 'é'\n\n     and   wrong", "'é == ''a'' and wrong'",
        R"("\u00e9 == \"\ud83d\ude00\"\tand\x20wrong")", "\"é == 'a' \\\n    and wrong\"",
        ">- # wrong\n    é == 'a'\n    and wrong", "|\r\n    é == 'a'\r\n      and wrong\r\n",
        "&anchor é == 'a' and wrong", "!!str wrong"}) {
    EXPECT_EQ(Underlined(absl::StrCat("name: R\nstate: {é: a}\ninvariants:\n  - ", condition)),
              "<wrong>")
        << condition;
  }
}

TEST(RoleFileTest, ReportsEachMistakeOfFormOnce) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"actions:\n- name: a\n  precondition:\n", "4:3: `precondition` must be text, but is empty"},
      {"actions: [{name: a, timeout: soon}]", "2:30: `timeout` must be a duration"},
      {"actions: [{name: a, max_attempts: 0}]", "2:35: `max_attempts` must be a whole number"},
      {"actions: [{name: a, idempotent: yes}]", "2:33: `idempotent` must be `true` or `false`"},
      {"actions: [{nme: a}]", "2:12: unknown key `nme` in an action; did you mean `name`?"},
      {"actions: [{name: null}]", "2:18: `name` must be text, but is `null`"},
      {"state: {a: 1}\nactions: [{name: a, effect: a = 2}]",
       "3:21: unknown key `effect` in an action; did you mean `postcondition`?"},
      {"state: {hot: no}\ninvariants: [hot]",
       "3:14: `hot` is a string, not a condition; its initial value `no` is a string"},
      {"actions:\n- name: a\n  precondition: |\n", "4:17: `precondition` is blank"},
      {"actions: [heal]", "2:11: an action must be a map"},
      {"actions: {heal: {}}", "2:10: `actions` must be a list, but is a map"},
      {"actions: [{name: a, parameters: [r], precondition: r == r}]", "2:33: `parameters` must be"},
      {"state: {a: 1}\nactions: [{name: a, postcondition: a = 1, b = 2}]",
       "3:43: unknown key `b = 2` in an action; within `{…}` a comma ends a value"},

      {"goals: [{name: g, condition: true, priority: HIHG}]", "2:46: `priority` must be one of"},
      {"state: {a: {type: boool}}\ninvariants: [a]", "2:19: unknown type `boool`; did you mean"},
      {"state: {a: {type: float, initial: 1}}\ninvariants: [a]", "2:19: unknown type `float`"},
      {"state: {a: [1]}\ninvariants: [a]", "2:12: an initial value must be a bool"},
      {"state: {a: }", "2:9: `a` has no type and no initial value"},
      {"state: {a: {values: [], initial: x}}", "2:21: `values` is empty"},
      {"state: [a]\ninvariants: [a]", "2:8: `state` must be a map"},
      {"types: {room: [lab]}\nstate:\n  open[rom]: false\n  open[lab]: true\ninvariants:\n- "
       "open[lab]",
       "4:3: unknown type `rom`; did you mean `room`?"},
      {"types: {room: [lab]}\nstate:\n  open[room]: false\n  opne[lab]: true",
       "5:3: the role has no variable `opne`; did you mean `open`?"},
      {"types: {room: [lab]}\nstate:\n  open[room]: false\n  open[lab]: 3",
       "5:3: `open[lab]` is a bool, but `3` is an int"},
      {"---\nname: Other", "3:1: a second document begins here"},
  };
  for (const auto& [text, mistake] : cases) {
    const RoleFile file = ReadRoleFile("name: R\n" + text, "");
    EXPECT_EQ(file.role, nullptr) << text;
    EXPECT_EQ(file.diagnostics.size(), 1) << Shown(file.diagnostics);
    EXPECT_THAT(Shown(file.diagnostics), StartsWith(mistake));
  }
  EXPECT_THAT(Shown(ReadRoleFile("name: R\ninvariants: [min(1, 2) > 0]", "").diagnostics),
              HasSubstr("a comma ends a value"));
  EXPECT_THAT(Shown(ReadRoleFile("# nothing\n", "r.yaml").diagnostics),
              StartsWith("r.yaml:1:1: the file is empty"));
}

TEST(RoleFileTest, LocatesAFieldOrTheNearestAroundIt) {
  const RoleFile file = ReadRoleFile(kCleanRole, "cafe.yaml");
  v1::Diagnostic finding = MakeError("unused");
  finding.set_field_path("actions[0].fulfills[0]");
  file.places.Locate(finding);
  EXPECT_EQ(ToString(finding), "cafe.yaml:22:16: unused");
  EXPECT_EQ(file.places.Find("state[1].external")->line, 8);
}

TEST(RoleFileTest, WritesARoleThatReadsBack) {
  v1::Role role = ReadRoleFile(kCleanRole, "").definition;
  EXPECT_THAT(WriteRoleYaml(role), HasSubstr("\n    postcondition: santé = 100, bill[to] += 1\n"));
  role.mutable_state(2)->clear_type();
  ExpectSameAsClean(
      absl::StrReplaceAll(WriteRoleYaml(role), {{"\"007\"", "{type: string, initial: 007}"}}));
  for (const char* text : {"true", "1.5", "null", "", " a", "a: b", "a #b", "!a", "[a]", "a,b",
                           "\"", "a\\b\n\t\x7f", "\u2028", "\uFEFF", "\uFFFF"}) {
    role.set_description(text);
    role.mutable_state(2)->set_description(text);
    role.mutable_state(2)->mutable_initial()->set_string_value(text);
    const RoleFile again = ReadRoleFile(WriteRoleYaml(role), "");
    EXPECT_TRUE(MessageDifferencer::Equals(again.definition, role)) << WriteRoleYaml(role);
  }
}

}  // namespace
}  // namespace surefoot
