#include "planner/expressions/printer.h"

#include <random>

#include "tests/expressions/expression_test.h"

namespace surefoot {
namespace {

using PrinterTest = ExpressionTest;

// Fully parenthesised text, from a grammar in which `B` is a bool and `N` a number.
std::string RandomText(char kind, int depth, std::mt19937_64& random) {
  static const std::vector<std::string> kBools = {
      "t",        "`has-key`", "open[at]", "(!B)",          "(B && B)",    "(B || B)",
      "(B == B)", "(N <= N)",  "(N != N)", "(N in [N, N])", "(B ? B : B)", "(not B)"};
  static const std::vector<std::string> kNumbers = {
      "n",       "-3",      "1e-7",    "(-N)",     "(N + N)",      "(N - N)",
      "(N * N)", "(N / N)", "(N % N)", "floor(N)", "min(N, N, N)", "(B ? N : N)"};
  const std::vector<std::string>& shapes = kind == 'B' ? kBools : kNumbers;
  std::string text;
  for (const char c : shapes[random() % (depth == 0 ? 3 : shapes.size())]) {
    text += c == 'B' || c == 'N' ? RandomText(c, depth - 1, random) : std::string(1, c);
  }
  return text;
}

TEST_F(PrinterTest, WritesOnlyTheParenthesesNeeded) {
  for (const char* text :
       {"t && (f || u)", "!(n > 1)", "n - (n - 1) * 2", "n - (1 - n)", "(n > 1) == t", "-(n + 1)",
        "(t ? 1 : 2) + 1.0", "mood in [\"calm\", \"angry\"]", "s == \"a\\\"\\n\"",
        "count(open[r] for r in room) < sum(sqrt(x) for r in room)",
        "all(open[r] || r == `safe-1` for r in room)"}) {
    EXPECT_EQ(ToString(Checked(text), vocabulary), text);
  }
  EXPECT_EQ(ToString(Checked("((t)) and not (f)"), vocabulary), "t && !f");
}

TEST_F(PrinterTest, WritesAssignmentsAsTheyWereGiven) {
  for (const char* text : {"n -= n - 1", "n = n + 1", "open[r] = false for r in room if r != at"}) {
    EXPECT_EQ(ToString(checker.Postcondition(text)->front(), vocabulary), text);
  }
}

TEST_F(PrinterTest, DescribesWithArgumentsAndWithoutBackquotes) {
  const std::vector<Parameter> parameters = {{"to", vocabulary.type_ids.at("room")}};
  const Arguments arguments = {state.world().objects().Find("safe-1")};
  EXPECT_EQ(
      state.world().Describe(*checker.Condition("open[to] or `has-key`", parameters), arguments),
      "open[safe-1] || has-key");
}

TEST_F(PrinterTest, RandomExpressionsReadBackEqual) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::string text = RandomText('B', 4, random);
    const Expression expression = Checked(text);
    ASSERT_TRUE(Checked(ToString(expression, vocabulary)) == expression) << text;
  }
}

}  // namespace
}  // namespace surefoot
