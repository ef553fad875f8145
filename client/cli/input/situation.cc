#include "client/cli/input/situation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/expressions/names.h"
#include "planner/expressions/spelling.h"
#include "planner/expressions/text.h"

namespace surefoot::cli {
namespace {

using Goals = google::protobuf::RepeatedPtrField<v1::Goal>;

absl::StatusOr<std::pair<std::string, std::string>> SplitAtEquals(const std::string& text,
                                                                  const char* example) {
  std::pair<std::string, std::string> sides = absl::StrSplit(text, absl::MaxSplits('=', 1));
  absl::StripAsciiWhitespace(&sides.first);
  if (sides.first.empty() || !absl::StrContains(text, '=')) {
    return absl::InvalidArgumentError(
        absl::StrCat("`", text, "` needs a name, `=` and a value, as in `", example, "`"));
  }
  return sides;
}

// Each of `words` is the name of a goal among `known`, or else a condition.
absl::StatusOr<Goals> ChooseGoals(const std::vector<std::string>& words, const Goals& known,
                                  const v1::Role& role) {
  Goals goals;
  for (const std::string& word : words) {
    const auto named = std::ranges::find(known, word, &v1::Goal::name);
    if (named == known.end() && IsPlainName(word) &&
        std::ranges::count(role.state(), word, &v1::Variable::name) == 0) {
      const std::string hint = DidYouMean(Speller::Brief().Closest(word, known, &v1::Goal::name));
      return absl::InvalidArgumentError(absl::StrCat("the role has no goal or variable ",
                                                     Quoted(word), hint.empty() ? "" : "; ", hint));
    }
    v1::Goal& goal = *goals.Add();
    if (named != known.end()) {
      goal = *named;
    } else {
      goal.set_name(absl::StrCat("goal", goals.size()));
      goal.set_condition(word);
    }
  }
  return goals;
}

absl::Status AddValue(const std::string& name, v1::Value value, Situation& given) {
  if (given.state().contains(name)) {
    return absl::InvalidArgumentError(absl::StrCat("`", name, "` is given twice"));
  }
  (*given.mutable_state())[name] = std::move(value);
  return absl::OkStatus();
}

// An empty one if the role has no such variable.
const v1::Variable& DeclarationOf(const v1::Role& role, absl::string_view flat_name) {
  const absl::string_view name =
      absl::StripAsciiWhitespace(flat_name.substr(0, flat_name.find('[')));
  for (const v1::Variable& variable : role.state()) {
    if (variable.name() == name) return variable;
  }
  return v1::Variable::default_instance();
}

}  // namespace

absl::Status RequireUtf8(const std::string& text) {
  if (Utf8Prefix(text) == text.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(Quoted(text) + " is not UTF-8 text");
}

bool HoldsText(const v1::Role& role, absl::string_view flat_name) {
  const v1::Variable& variable = DeclarationOf(role, flat_name);
  return variable.type() == v1::VALUE_TYPE_STRING || variable.initial().has_string_value() ||
         !variable.values().empty() || !variable.object_type().empty();
}

v1::Value ParseValue(const v1::Role& role, absl::string_view name, absl::string_view text) {
  v1::Value value;
  const v1::Variable& variable = DeclarationOf(role, name);
  if (variable.type() == v1::VALUE_TYPE_JSON || variable.initial().has_json_value()) {
    value.set_json_value(std::string(text));
    return value;
  }
  value.set_string_value(std::string(text));
  if (HoldsText(role, name)) return value;
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (word == "true" || word == "false") {
    value.set_bool_value(word == "true");
  } else if (int64_t whole = 0; absl::SimpleAtoi(word, &whole)) {
    value.set_int_value(whole);
  } else if (double number = 0; absl::SimpleAtod(word, &number) && std::isfinite(number)) {
    value.set_double_value(number);
  }
  return value;
}

absl::Status ApplySituation(const SituationFlags& flags, const v1::Role& role,
                            Situation& situation) {
  for (const auto* texts : {&flags.values, &flags.unknown, &flags.objects, &flags.goals}) {
    for (const std::string& text : *texts) SUREFOOT_TRY(RequireUtf8(text));
  }
  Situation given;
  for (const std::string& text : flags.values) {
    const auto sides = SplitAtEquals(text, "health=80");
    SUREFOOT_TRY(sides.status());
    SUREFOOT_TRY(AddValue(sides->first, ParseValue(role, sides->first, sides->second), given));
  }
  for (const std::string& name : flags.unknown) SUREFOOT_TRY(AddValue(name, v1::Value(), given));
  for (const auto& [name, value] : given.state()) (*situation.mutable_state())[name] = value;

  for (const std::string& text : flags.objects) {
    const auto sides = SplitAtEquals(text, "room=hall,lab");
    SUREFOOT_TRY(sides.status());
    v1::Objects& objects = (*situation.mutable_objects())[sides->first];
    for (const absl::string_view name :
         absl::StrSplit(sides->second, ',', absl::SkipWhitespace())) {
      objects.add_names(std::string(absl::StripAsciiWhitespace(name)));
    }
  }
  if (!flags.goals.empty()) {
    absl::StatusOr<Goals> goals = ChooseGoals(
        flags.goals, situation.goals().empty() ? role.goals() : situation.goals(), role);
    SUREFOOT_TRY(goals.status());
    *situation.mutable_goals() = *std::move(goals);
  }
  return absl::OkStatus();
}

v1::PlanOptions PlanOptionsFor(const SearchFlags& flags, const Situation& situation) {
  v1::PlanOptions options;
  options.set_strategy(flags.strategy);
  options.set_effort(flags.effort);
  options.set_max_goals(flags.max_goals);
  if (flags.time_limit > absl::ZeroDuration()) {
    WriteDuration(flags.time_limit, *options.mutable_time_limit());
  }
  *options.mutable_goals() = situation.goals();
  return options;
}

}  // namespace surefoot::cli
