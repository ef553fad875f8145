#include "planner/expressions/value.h"

#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "planner/expressions/text.h"

namespace surefoot {
namespace {

// The shortest text that reads back as this double, and not as an int.
std::string DoubleToString(double value) {
  std::array<char, 32> buffer;
  char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr;
  std::string text(buffer.data(), end);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

std::string ToString(const Value& value) {
  if (!value.known()) return "unknown";
  if (value.is_json()) return absl::StrCat("json of ", value.as_string().size(), " bytes");
  switch (value.type()) {
    case Type::kBool:
      return value.as_bool() ? "true" : "false";
    case Type::kInt:
      return absl::StrCat(value.as_int());
    case Type::kDouble:
      return DoubleToString(value.as_double());
    case Type::kString:
      break;
  }
  const std::string escaped =
      absl::StrReplaceAll(value.as_string(), {{"\\", "\\\\"}, {"\"", "\\\""}});
  return absl::StrCat("\"", Printable(escaped), "\"");
}

const char* TypeName(Type type) {
  constexpr std::array kNames = {"bool", "int", "double", "string"};
  return kNames[static_cast<int>(type)];
}

std::string WithArticle(Type type) {
  return absl::StrCat(type == Type::kInt ? "an " : "a ", TypeName(type));
}

}  // namespace surefoot
