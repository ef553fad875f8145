#include "planner/expressions/limits.h"
#include "tests/expressions/expression_test.h"

namespace surefoot {
namespace {

using testing::HasSubstr;

class MistakesTest : public ExpressionTest {
 protected:
  // Each mistake as "<the text it covers> message; hint".
  std::string Listed(const std::string& text) const {
    std::string all;
    for (const auto& [span, message, hint] : checker.mistakes()) {
      absl::StrAppend(&all, "<", Abridged(span.In(text)), "> ", message, "; ", hint, "\n");
    }
    return all;
  }
  std::string InCondition(const std::string& text) {
    EXPECT_FALSE(checker.Condition(text));
    return Listed(text);
  }
  std::string InPostcondition(const std::string& text) {
    EXPECT_FALSE(checker.Postcondition(text));
    return Listed(text);
  }
};

TEST_F(MistakesTest, PointsAtBadSyntax) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"t n == 0", "<n> expected an operator or the end"},
      {"n >", "<>> expected a value, but the expression ends"},
      {"(t", "<t> expected `)`"},
      {"clamp(n, 1) > 0", "<clamp(n, 1)> `clamp` takes three numbers"},
      {"count(t) > 0", "<)> expected `for`"},
      {"count(n for r in room) > 0", "<n> `n` is an int, not a condition"},
      {"sum(t for r in room) > 0", "<t> `t` is a bool, not a number; `sum` adds numbers"},
      {"t)", "<)> expected an operator"},
      {"1 < n < 9", "<<> comparisons do not chain"},
      {"n < 1 == t", "<==> comparisons do not chain"},
      {"t == not f", "<not> `not` binds too loosely"},
      {"t & f", "<&> `&` has no meaning in an expression; write `&&` or `and`"},
      {"n ≥ 1", "<≥> `≥` (U+2265) has no meaning in an expression; write `>=`"},
      {"s == 'open", "<'open> this string is never closed"},
      {R"(s == "\q")", "an escape that stands for no character"},
      {"n > 1.2.3", "<1.2.3> `1.2.3` is not a number"},
      {"n > 9223372036854775808", "does not fit in an int"},
      {"x > 1e999", "does not fit in a double"},
      {"flor(x) > 0", "<flor> unknown function `flor`; did you mean `floor`?"},
      {"abs(1, 2) > 0", "`abs` takes one number"},
      {"max(1) > 0", "`max` takes two or more numbers"},
      {"n in []", "<]> expected a value"},
      {"all(t)", "<)> expected `for`"},
  };
  for (const auto& [text, mistake] : cases) EXPECT_THAT(InCondition(text), HasSubstr(mistake));
}

TEST_F(MistakesTest, PointsAtBadNamesAndTypes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"sante > 0", "<sante> unknown name `sante`; did you mean `santé`?"},
      {"MOOD == 'calm'", "did you mean `mood`?"},
      {"has-key", "goes between backquotes: `has-key`"},
      {"mood == calm", "a string goes in quotes: `\"calm\"`"},
      {"'angy' == mood", "<'angy'> `'angy'` is not a value of `mood`; did you mean `angry`?"},
      {"mood in ['calm', 'serene']", "its values are `calm`, `angry`"},
      {"n && t", "<n> `n` is an int, not a condition"},
      {"!n == 0", "<n> `n` is an int, not a condition"},
      {"t + 1 > 0", "<t> `t` is a bool, not a number"},
      {"s < 'z'", "`s` is a string, not a number"},
      {"n == 'seven'", "`'seven'` is a string, but `n` is an int"},
      {"t ? f : 1", "one branch is a bool, and the other an int"},
      {"open", "`open` takes 1 key, but has 0 here; it is declared as `open[room]`"},
      {"t[lab]", "`t` takes no keys"},
      {"open[brass]", "<brass> `brass` is an object of type `key`, but this place takes"},
      {"open[s]", "`s` is a string, but this place takes"},
      {"open[room]", "that is a type"},
      {"at == 'lub'", "unknown object `lub`; did you mean `lab`?"},
      {"at == brass", "`brass` is an object of type `key`, but `at` is"},
      {"all(t for r in rooms)", "<rooms> unknown type `rooms`; did you mean `room`?"},
      {"all(t for n in room)", "<n> `n` already means something here"},
      {"any(t for r in room) && open[r]", "unknown name `r`"},
  };
  for (const auto& [text, mistake] : cases) EXPECT_THAT(InCondition(text), HasSubstr(mistake));
}

TEST_F(MistakesTest, PointsAtBadAssignments) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"n == 1", "<==> `==` compares, but a postcondition assigns"},
      {"t", "expected `=`, `+=` or `-=`"},
      {"!t", "write `name = false`"},
      {"n = 1 t = f", "<t> expected `,` or the end"},
      {"t = true and f = true", "<=> an assignment cannot be part of a value"},
      {"n = n / 2", "<n / 2> `n / 2` is a double, but `n` is an int; round it"},
      {"n += x", "`x` is a double, but `n` is an int"},
      {"t += 1", "only a number can be added to"},
      {"mood = t ? 'calm' : 'angy'", "<'angy'> `'angy'` is not a value of `mood`"},
      {"lab = hall", "only a variable can be assigned"},
      {"at = brass", "this place takes an object of type `room`"},
      {"n = 1, n = 2", "<n> `n` is assigned twice"},
      {"n = 1 if t, n = 2 if t", "<n> `n` is assigned twice"},
      {"far[r, r] = 1 for r in room, far[r, r] = 2 for r in room", "is assigned twice"},
      {"n += 1; n += 1", "`n` is assigned twice"},
      {"open[lab] = t, open['lab'] = f", "is assigned twice"},
      {"n = 1 if t else 2", "write `x = condition ? a : b`"},
  };
  for (const auto& [text, mistake] : cases) EXPECT_THAT(InPostcondition(text), HasSubstr(mistake));
  EXPECT_EQ(checker.Postcondition("n = 1, x = 2; n = 1;")->size(), 2);
  EXPECT_TRUE(checker.Postcondition("n = 1 if t, n = 2 if f, x += 1 if t, x += 2 if t"));
  EXPECT_TRUE(checker.Postcondition("u = true if t, u = false if t"));
}

TEST_F(MistakesTest, PointsAtWhatCanNeverBeEqual) {
  const State shed = StateOfRole(R"(
name: Shed
types: {thing: [], box: {parent: thing, objects: [b]}, key: {parent: thing, objects: [k]}}
state:
  held: {type: box}
  seen: {type: thing}
  mood: {values: [calm, blue]}
  paint: {values: [red, blue]}
  size: {values: [small]}
)");
  Checker other(shed.world().role().vocabulary, shed.world().objects());
  EXPECT_TRUE(other.Condition("held == seen and seen == k and mood == paint"));
  ASSERT_FALSE(other.Condition("held == k"));
  EXPECT_THAT(other.mistakes().at(0).message, HasSubstr("`k` is an object of type `key`, but"));
  EXPECT_FALSE(other.Condition("mood != size"));
  ASSERT_FALSE(other.Postcondition("mood = size"));
  EXPECT_EQ(other.mistakes().at(0).message, "`size` has no value in common with `mood`");
}

TEST_F(MistakesTest, ReportsSeveralTogetherAndNoneTwice) {
  EXPECT_EQ(InCondition("nope + 1 > 0 and mood = 'angy'"),
            "<=> `=` assigns, but a condition compares; write `==`\n"
            "<nope> unknown name `nope`; declare it under `state`\n"
            "<'angy'> `'angy'` is not a value of `mood`; did you mean `angry`?\n");
}

TEST_F(MistakesTest, RefusesWhatIsTooDeepOrTooLong) {
  for (const char* piece : {"(", "!", "not ", "-", "abs(", "open[", "t ? t : ", "n + ", "all("}) {
    EXPECT_THAT(InCondition(Repeated(piece, 100'000) + "t"), HasSubstr("over 500 deep")) << piece;
  }
  EXPECT_THAT(InCondition("all(t" + Repeated(" for r in room", 50'000) + ")"),
              HasSubstr("over 64"));
  EXPECT_THAT(InCondition(Repeated(" ", kMaxExpressionBytes) + "t"), HasSubstr("is longer than"));
}

TEST_F(MistakesTest, AcceptsWhatIsOnlyLarge) {
  EXPECT_EQ(Checked(Repeated("t && ", 20'000) + "t").operands.size(), 20'001);
  EXPECT_EQ(Checked(Repeated("n + ", kMaxExpressionDepth - 1) + "n").op, Op::kAdd);
}

}  // namespace
}  // namespace surefoot
