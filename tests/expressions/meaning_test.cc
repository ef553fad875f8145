#include "planner/expressions/reads.h"
#include "planner/semantics/evaluate.h"
#include "tests/expressions/expression_test.h"

namespace surefoot {
namespace {

class MeaningTest : public ExpressionTest {
 protected:
  void ExpectValues(const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [text, value] : cases) {
      EXPECT_EQ(ToString(Evaluate(Checked(text), state)), value) << text;
    }
  }
};

TEST_F(MeaningTest, OperatorsBindAsInC) {
  ExpectValues({{"1 + 2 * 3", "7"},
                {"10 - 3 - 2", "5"},
                {"-n + 1", "-6"},
                {"2 * 7 % 4", "2"},
                {"t || f && f", "true"},
                {"(t || f) && f", "false"},
                {"f ? 1 : t ? 2 : 3", "2"},
                {"f || t ? 1 : 2 + 3", "1"},
                {"n - 1 in [5, 6]", "true"},
                {"!f && f", "false"}});
}

TEST_F(MeaningTest, CountsAndSumsAddUpOverObjects) {
  ExpectValues({{"count(open[r] for r in room)", "1"},
                {"COUNT(not open[r] for r in room if r != hall)", "1"},
                {"count(a != b for a in room for b in room)", "6"},
                {"count(r for r in room if not open[r])", "2"},
                {"count(true for g in ghost)", "0"},
                {"count(u for r in room)", "unknown"},
                {"sum(0.1 for r in room) == 0.3", "true"},
                {"sum(x for g in ghost)", "0.0"},
                {"sum(far[hall, r] for r in room)", "unknown"},
                {"sum(far[hall, r] for r in room if known(far[hall, r]))", "4"},
                {"sum(big for r in room)", "unknown"}});
}

TEST_F(MeaningTest, ACountIsComparedByItsBounds) {
  // Of three rooms, it is true of one and unknown of another.
  const std::string count = "count(open[r] or r == hall and u for r in room)";
  ExpectValues({{count, "unknown"},
                {count + " >= 1", "true"},
                {count + " >= 2", "unknown"},
                {count + " >= 3", "false"},
                {count + " == 1", "unknown"},
                {count + " != 0", "true"},
                {"3 - " + count + " > 0", "true"},
                {"-2 * " + count + " < -1", "true"},
                {count + " / count(true for r in room) < 0.7", "true"},
                {"6 / " + count + " > 0", "unknown"},
                {count + " / " + count + " > 0", "unknown"},
                {"sum(n for r in room if u) <= 21", "true"},
                {"sum(un for r in room) < 9", "unknown"}});
}

TEST_F(MeaningTest, RootsAndClamps) {
  ExpectValues({{"sqrt(n + 2)", "3.0"},
                {"sqrt(0.01) == 0.1", "true"},
                {"sqrt(-1)", "unknown"},
                {"clamp(n, 0, 5)", "5"},
                {"clamp(-n, 0, 5)", "0"},
                {"clamp(x, 0, 5)", "0.5"},
                {"clamp(un, 0, 5)", "unknown"}});
}

TEST_F(MeaningTest, FunctionsMayAlsoBeNames) {
  const State named = StateOfRole(R"(
name: Words
types: {sum: [clamp]}
state: {count: 4, "sqrt[sum]": 2, derived: 1}
finish: count(sqrt[s] == sqrt(count) for s in sum if s == clamp) == derived
)");
  EXPECT_TRUE(Evaluate(*named.world().role().finish, named).is_true());
}

TEST_F(MeaningTest, NotBindsAsInPython) {
  ExpectValues({{"not n == 3", "true"},
                {"not f and f", "false"},
                {"not not t", "true"},
                {"n not in [1, 7]", "false"},
                {"NOT f And True", "true"}});
}

TEST_F(MeaningTest, DivisionIsRealAndModuloTakesTheDivisorsSign) {
  ExpectValues({{"n / 2", "3.5"},
                {"4 / 2", "2.0"},
                {"-7 % 3", "2"},
                {"7 % -3", "-2"},
                {"-6 % 3", "0"},
                {"-0.5 % 2", "1.5"},
                {"-9223372036854775808 % -1", "0"}});
}

TEST_F(MeaningTest, FunctionsAndBranchesKeepTheirTypes) {
  ExpectValues({{"floor(-x)", "-1"},
                {"ceil(x)", "1"},
                {"floor(big)", "9223372036854775807"},
                {"abs(-n)", "7"},
                {"min(n, 9, min)", "2"},
                {"max(n, x)", "7.0"},
                {"t ? 1 : x", "1.0"},
                {"-0.0 * 1", "0.0"},
                {"1e3 + .5", "1000.5"}});
}

TEST_F(MeaningTest, OverflowAndDivisionByZeroAreUnknown) {
  for (const char* text :
       {"big + 1", "big * 2", "-big - 2", "abs(-big - 1)", "-(-big - 1)", "n / 0", "n % 0", "x % 0",
        "1e308 * 10", "floor(1e19)", "ceil(big + 0.0)"}) {
    ExpectValues({{text, "unknown"}});
  }
}

TEST_F(MeaningTest, IntsMeetDoublesExactly) {
  ExpectValues({{"9007199254740993 == 9007199254740992.0", "false"},
                {"9007199254740993 > 9007199254740992.0", "true"},
                {"9007199254740992.0 < 9007199254740993", "true"},
                {"big < 9223372036854775808.0", "true"},
                {"-big - 1 == -9223372036854775808.0", "true"},
                {"9007199254740993 in [9007199254740992.0]", "false"},
                {"-1 < -0.5 && 0 > -0.5 && 2 == 2.0", "true"}});
}

TEST_F(MeaningTest, LogicHasThreeValues) {
  ExpectValues({{"!u", "unknown"},
                {"u || t", "true"},
                {"u || f", "unknown"},
                {"u && f", "false"},
                {"t && u && t", "unknown"},
                {"u == u", "unknown"},
                {"un * 0", "unknown"},
                {"u ? 1 : 2", "unknown"},
                {"t ? 1 : un", "1"},
                {"n in [un, 7]", "true"},
                {"n in [un, 8]", "unknown"},
                {"open[lost]", "unknown"}});
}

TEST_F(MeaningTest, KnownIsNeverUnknown) {
  ExpectValues({{"known(f) && known(s) && known(at)", "true"},
                {"known(u) || known(un + 1) || known(n / 0) || known(open[lost])", "false"},
                {"known(u || t)", "true"},
                {"known(un) && un > 1", "false"}});
}

TEST_F(MeaningTest, StringsAndNamesTakeManyForms) {
  ExpectValues({{R"(s == "it's" && s == 'it\'s')", "true"},
                {R"("\u00e9\n" == "é\x0a")", "true"},
                {"'angry' != mood", "true"},
                {"santé + `n`", "10"},
                {"`has-key`", "true"}});
}

TEST_F(MeaningTest, QuantifiersRangeOverSubtypesToo) {
  ExpectValues({{"open[at] && at == lab && at != 'safe-1'", "true"},
                {"any(r == `safe-1` for r in room)", "true"},
                {"all(open[r] for r in room)", "false"},
                {"all(open[r] for r in room if r == at)", "true"},
                {"any(open[r] for r in room if r != at)", "false"},
                {"any(far[a, b] == 4 for a in room for b in room)", "true"},
                {"all(far[a, b] == 4 for a in room for b in room)", "unknown"},
                {"all(f for g in ghost) && !any(t for g in ghost)", "true"},
                {"far[t ? hall : `safe-1`, at]", "4"}});
}

TEST_F(MeaningTest, ListsTheVariablesRead) {
  const auto id = [&](const char* name) { return vocabulary.variable_ids.at(name); };
  EXPECT_THAT(VariablesRead(Checked("open[at] && n > n && t")),
              testing::ElementsAre(id("t"), id("n"), id("at"), id("open")));
  EXPECT_THAT(VariablesRead(checker.Postcondition("open[at] = t if f")->front()),
              testing::ElementsAre(id("t"), id("f"), id("at")));
}

}  // namespace
}  // namespace surefoot
