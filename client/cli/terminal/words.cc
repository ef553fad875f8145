#include "client/cli/terminal/words.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

namespace surefoot::cli {

std::string ShortName(const google::protobuf::EnumDescriptor& type, int value) {
  const google::protobuf::EnumValueDescriptor* named = type.FindValueByNumber(value);
  if (named == nullptr) return absl::StrCat(value);  // From a newer server.
  const absl::string_view prefix = absl::StripSuffix(type.value(0)->name(), "UNSPECIFIED");
  return std::string(absl::StripPrefix(named->name(), prefix));
}

std::string ValueText(const v1::Value& value) {
  return ToString(FromMessage(value).value_or(Value()));
}

std::vector<std::string> SortedNames(const StateMap& state) {
  std::vector<std::string> names;
  names.reserve(state.size());
  for (const auto& [name, value] : state) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> AssignmentTexts(const StateMap& state) {
  std::vector<std::string> texts = SortedNames(state);
  for (std::string& text : texts) absl::StrAppend(&text, " = ", ValueText(state.at(text)));
  return texts;
}

std::string NumberText(double number) { return absl::StrFormat("%.12g", number); }

std::string Count(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string DurationText(absl::Duration duration) {
  absl::Duration unit = absl::Microseconds(1);
  while (unit < absl::Seconds(1) && duration >= unit * 1000) unit *= 10;
  return absl::FormatDuration(absl::Trunc(duration, unit));
}

std::string TimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", time, absl::LocalTimeZone());
}

}  // namespace surefoot::cli
