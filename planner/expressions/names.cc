#include "planner/expressions/names.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/text.h"

namespace surefoot {
namespace {

bool IsWordCharacter(char32_t c) { return IsLetter(c) || (c >= '0' && c <= '9'); }

}  // namespace

std::string NameFault(std::string_view name, NameKind kind) {
  if (name.empty()) return "is empty";
  if (name.size() > kMaxNameBytes) return absl::StrCat("is longer than ", kMaxNameBytes, " bytes");
  if (Trim(name) != name) return "begins or ends with a space";
  for (std::string_view rest = name; !rest.empty();) {
    const char32_t c = TakeCharacter(rest);
    if (c == kNotUtf8) return "is not UTF-8";
    if (IsControl(c)) return "has a control character";
    if (kind == NameKind::kObject && (c == '[' || c == ']' || c == ',' || c == '`')) {
      return "has a bracket, a comma or a backquote";
    }
    if (kind == NameKind::kIdentifier && !IsWordCharacter(c) && c != '-' && c != '.') {
      return "may have only letters, digits, `_`, `-` and `.`";
    }
  }
  if (kind != NameKind::kIdentifier) return "";
  if (IsReservedWord(name)) return "is a word of the expression language";
  return IsLetter(TakeCharacter(name)) ? "" : "must begin with a letter or `_`";
}

bool IsReservedWord(std::string_view word) {
  constexpr std::array<std::string_view, 5> kWords = {"and", "or", "not", "true", "false"};
  return std::ranges::any_of(kWords, [&](auto other) { return EqualsIgnoringCase(word, other); });
}

size_t WordLength(std::string_view text) {
  size_t length = 0;
  for (std::string_view rest = text; !rest.empty() && IsWordCharacter(TakeCharacter(rest));) {
    length = text.size() - rest.size();
  }
  return length;
}

bool IsPlainName(std::string_view name) {
  return !name.empty() && !IsDigit(name.front()) && WordLength(name) == name.size() &&
         !IsReservedWord(name);
}

std::string Spelled(std::string_view name) {
  return IsPlainName(name) ? std::string(name) : "`" + std::string(name) + "`";
}

}  // namespace surefoot
