#include "planner/expressions/text.h"

#include <vector>

#include "gtest/gtest.h"
#include "planner/expressions/names.h"
#include "planner/expressions/spelling.h"

namespace surefoot {
namespace {

TEST(TextTest, FindsWhereUtf8Ends) {
  EXPECT_EQ(Utf8Prefix("aé€😀"), 10);
  for (const char* bad : {"\x80", "\xC3", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
    EXPECT_EQ(Utf8Prefix(std::string("ok") + bad), 2);
  }
}

TEST(TextTest, QuotedTextCannotDriveATerminal) {
  EXPECT_EQ(Quoted("a\x1b[2J\n\xff\xC2\x9Bé"), "`a\\u001b[2J\\n\\xff\\u009bé`");
  EXPECT_EQ(Quoted(std::string(119, 'a') + "éé"), "`" + std::string(119, 'a') + "…`");
}

TEST(TextTest, NamesFollowTheRuleOfTheirKind) {
  EXPECT_EQ(NameFault("größe-2.max", NameKind::kIdentifier), "");
  EXPECT_EQ(NameFault("10.0.0.1/24", NameKind::kObject), "");
  EXPECT_EQ(NameFault("Find it, fast", NameKind::kLabel), "");
  for (const char* bad : {"", "2fast", "a b", "Not"}) {
    EXPECT_NE(NameFault(bad, NameKind::kIdentifier), "") << bad;
  }
  EXPECT_NE(NameFault("a,b", NameKind::kObject), "");
  EXPECT_NE(NameFault("a\nb", NameKind::kLabel), "");
  EXPECT_NE(NameFault(std::string(257, 'a'), NameKind::kLabel), "");
}

TEST(SpellerTest, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> names = {"wealth", "health", "ammo"};
  EXPECT_EQ(Speller().Closest("helth", names), "health");
  EXPECT_EQ(Speller().Closest("amom", names), "ammo");
  EXPECT_EQ(Speller().Closest("AMMO", names), "ammo");
  EXPECT_EQ(Speller().Closest("gold", names), "");
}

TEST(SpellerTest, StopsLookingWhenItsBudgetIsSpent) {
  const std::vector<std::string> names(1000, std::string(200, 'a') + "bbbb");
  int looked_at = 0;
  const auto count = [&](const std::string& name) -> std::string_view {
    ++looked_at;
    return name;
  };
  Speller speller;
  for (int i = 0; i < 1000; ++i) speller.Closest(std::string(204, 'a'), names, count);
  EXPECT_LT(looked_at, 1000);
}

}  // namespace
}  // namespace surefoot
