#include "planner/formats/yaml.h"

#include "gmock/gmock.h"
#include "planner/expressions/limits.h"
#include "planner/formats/yaml_reader.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string YamlMistakes(const std::string& text) { return Shown(LoadYaml(text, "").diagnostics); }

TEST(YamlTest, LoadsEachDocumentThatIsNotEmpty) {
  const YamlFile file = LoadYaml("---\na: 1\n---\n# nothing\n---\n- é: [x,  y]\n", "");
  ASSERT_EQ(file.documents.size(), 2);
  const Place place = file.documents[1].items[0].Find("é")->items[1].place;
  EXPECT_EQ(std::tie(place.line, place.column, place.length), std::tuple(6, 11, 1));
}

TEST(YamlTest, TellsAnchorsFromOtherAmpersands) {
  for (const char* text : {"&a x", "k: &a x", "[1,&a x]", "{\"k\":&a x}", "- !!str &1 x"}) {
    EXPECT_TRUE(MayHaveYamlAliases(text)) << text;
  }
  for (const char* text : {"", "&", "k: a &&b", "k: R&D", "k: this & that"}) {
    EXPECT_FALSE(MayHaveYamlAliases(text)) << text;
  }
}

TEST(YamlTest, ExpandsAliasesAndMerges) {
  const YamlFile file = LoadYaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "");
  const YamlNode& merged = *file.documents.at(0).Find("b");
  EXPECT_EQ(merged.entries.size(), 2);
  EXPECT_EQ(merged.Find("x")->text + merged.Find("y")->text, "13");
}

TEST(YamlTest, JoinsSurrogatePairsOnlyInDoubleQuotes) {
  const YamlFile file = LoadYaml(R"(["\ud83d\uDE00", '\ud83d\ude00', "\\ud83d\\ude00", z])", "");
  const std::vector<YamlNode>& items = file.documents.at(0).items;
  EXPECT_EQ(items[0].text, "😀");
  EXPECT_EQ(items[1].text, R"(\ud83d\ude00)");
  EXPECT_EQ(items[2].text, R"(\ud83d\ude00)");
  EXPECT_EQ(items[3].place.column, 52);
}

TEST(YamlTest, ReadsPlainScalarsAsYaml12Does) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"True", "true"}, {"on", "\"on\""},       {"no", "\"no\""},
      {"~", "unknown"}, {"+12", "12"},          {"010", "10"},
      {"0x1F", "31"},   {"-.5", "-0.5"},        {"1e3", "1000.0"},
      {"2.", "2.0"},    {"1.2.3", "\"1.2.3\""}, {"inf", "\"inf\""},
      {"-", "\"-\""},   {"0x-1", "\"0x-1\""},   {"9007199254740993", "9007199254740993"}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(ToString(OrThrow(ReadPlainScalar(text))), value);
  for (const char* text : {".nan", "-.inf", "1e999", "9223372036854775808"}) {
    EXPECT_FALSE(ReadPlainScalar(text).ok()) << text;
  }
}

TEST(YamlTest, ExplainsEveryLeadingExclamationMark) {
  for (const char* text :
       {"k: !a", "k: ! a", "k: !!a", "k: !a && b", "k: !(a || b)", "k: !(a && b)", "k: !open[a, b]",
        "k: !santé", "{k: !a}", "{k: !a, j: 1}", "[!a]", "- !a"}) {
    const Diagnostics diagnostics = LoadYaml(text, "").diagnostics;
    ASSERT_EQ(diagnostics.size(), 1) << text << "\n" << Shown(diagnostics);
    EXPECT_THAT(diagnostics[0].message(), HasSubstr("as a tag")) << text;
    EXPECT_EQ(diagnostics[0].column(), std::string_view(text).find('!') + 1) << text;
  }
}

TEST(YamlTest, BlamesAnOpenQuoteEvenIfALaterOneClosesIt) {
  for (const char* text : {"a: \"x\nb: y\n", "a: \"x\nb: \"y\"\n", "a: 'x\nb: the dogs'\n",
                           "a: \"x\n  b: \"y\"", "a: \"x\n---\n"}) {
    EXPECT_THAT(YamlMistakes(text), StartsWith("1:4: this quote is never closed")) << text;
  }
  EXPECT_EQ(YamlMistakes("- a: \"x\n\n    y\"\n"), "");
}

TEST(YamlTest, SuggestsRepairsForSyntax) {
  EXPECT_THAT(YamlMistakes("{a: open[lab]}"), HasSubstr("put text that has brackets"));
  EXPECT_THAT(YamlMistakes("a: c ? 1 : 2"), HasSubstr("put text that has `: ` in quotes"));
  EXPECT_THAT(YamlMistakes("a:\n\tb: 1"), HasSubstr("indent with spaces"));
  EXPECT_THAT(YamlMistakes("a: `b-c`"), HasSubstr("put this text in quotes"));
  EXPECT_THAT(YamlMistakes("a:\u00A0b\nc: d"), StartsWith("1:3: bad YAML: this is a no-break"));
  EXPECT_EQ(YamlMistakes("a: [1,\n  2\n"), "1:4: this bracket is never closed");
  EXPECT_THAT(YamlMistakes("a: &a [*a]"), StartsWith("1:8: no anchor `a`"));
  EXPECT_THAT(YamlMistakes("a: 1\nb: caf\xE9"), StartsWith("2:7: the file is not UTF-8"));
}

TEST(YamlTest, RefusesInputPastItsLimits) {
  for (const char* piece : {"[", "{a: ", "- ", "? "}) {
    EXPECT_THAT(YamlMistakes(Repeated(piece, 200'000)), HasSubstr("nested over 64 deep"));
  }
  std::string laughs = "a0: &a0 x\n";
  std::string tower = laughs;
  for (int i = 1; i < 100; ++i) {
    const std::string below = absl::StrCat("*a", i - 1, ",");
    absl::StrAppend(&laughs, "a", i, ": &a", i, " [", Repeated(below, 9), "]\n");
    absl::StrAppend(&tower, "a", i, ": &a", i, " [", below, "]\n");
  }
  EXPECT_THAT(YamlMistakes(laughs), HasSubstr("aliases expand to over"));
  EXPECT_THAT(YamlMistakes(tower), HasSubstr("nested over 64 deep"));
  EXPECT_THAT(YamlMistakes("[&a " + Repeated("x", 1 << 20) + Repeated(", *a", 20) + "]"),
              HasSubstr("aliases expand to over"));
  EXPECT_THAT(YamlMistakes(std::string(kMaxRoleBytes + 1, ' ')), HasSubstr("larger than 16 MiB"));
}

}  // namespace
}  // namespace surefoot
