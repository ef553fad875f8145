// How the API's values are written for people.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "google/protobuf/generated_enum_reflection.h"
#include "planner/semantics/messages.h"

namespace surefoot::cli {

// An enum's value without the prefix that all its values share: `ALREADY_HOLDS`.
std::string ShortName(const google::protobuf::EnumDescriptor& type, int value);
template <typename Enum>
std::string ShortName(Enum value) {
  return ShortName(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// `heal`, or `move(hall, lab)`, for any message with an action and arguments.
template <typename Message>
std::string StepName(const Message& step) {
  if (step.arguments().empty()) return step.action();
  return absl::StrCat(step.action(), "(", absl::StrJoin(step.arguments(), ", "), ")");
}

std::string ValueText(const v1::Value& value);
// The names in alphabetical order, since a map has none of its own.
std::vector<std::string> SortedNames(const StateMap& state);
// `name = value` for each entry, by name.
std::vector<std::string> AssignmentTexts(const StateMap& state);

std::string NumberText(double number);
// `1 step`, `2 steps`.
std::string Count(int64_t count, absl::string_view noun);

// To about three digits: `41.2ms`, `2m5s`.
std::string DurationText(absl::Duration duration);
// In the local time zone, to the second.
std::string TimeText(absl::Time time);

}  // namespace surefoot::cli
