#include "planner/expressions/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "planner/expressions/names.h"
#include "planner/expressions/text.h"

namespace surefoot {
namespace {

// What to write for a character that people bring from prose or from other languages.
std::string_view ReplacementFor(char32_t character) {
  constexpr auto kReplacements = std::to_array<std::pair<char32_t, std::string_view>>({
      {'&', "`&&` or `and`"},
      {'|', "`||` or `or`"},
      {'~', "`!` or `not`"},
      {U'≤', "`<=`"},
      {U'≥', "`>=`"},
      {U'≠', "`!=`"},
      {U'×', "`*`"},
      {U'÷', "`/`"},
      {U'−', "`-`"},
      {U'–', "`-`"},
      {U'“', "a straight quote"},
      {U'”', "a straight quote"},
      {U'‘', "a straight quote"},
      {U'’', "a straight quote"},
      {0xA0, "an ordinary space"},
  });
  for (const auto& [wrong, right] : kReplacements) {
    if (wrong == character) return right;
  }
  return "";
}

}  // namespace

bool Token::Is(std::string_view wanted) const {
  return kind == Kind::kSymbol ? text == wanted
                               : kind == Kind::kWord && EqualsIgnoringCase(text, wanted);
}

Token Lexer::Next() {
  while (offset_ < text_.size() && IsBlank(text_[offset_])) ++offset_;
  const std::string_view rest = text_.substr(offset_);
  if (rest.empty()) return Take(Token::Kind::kEnd, 0);
  const char first = rest.front();
  if (IsDigit(first) || (first == '.' && rest.size() > 1 && IsDigit(rest[1]))) return Number(rest);
  if (first == '"' || first == '\'') return String(rest);
  if (first == '`') return QuotedName(rest);
  if (const size_t length = WordLength(rest)) return Take(Token::Kind::kWord, length);
  return Symbol(rest);
}

Token Lexer::Take(Token::Kind kind, size_t length) {
  const Span span = {static_cast<int>(offset_), static_cast<int>(offset_ + length)};
  offset_ += length;
  return {kind, span, span.In(text_)};
}

Token Lexer::Refuse(size_t length, std::string message, std::string hint) {
  Token token = Take(Token::Kind::kMistake, length);
  mistake_ = {token.span, std::move(message), std::move(hint)};
  return token;
}

// Takes all that looks like part of the number. The parser says if it is not one.
Token Lexer::Number(std::string_view rest) {
  size_t length = WordLength(rest);
  while (length < rest.size()) {
    const bool in_exponent = (rest[length] == '+' || rest[length] == '-') &&
                             (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    if (rest[length] != '.' && !in_exponent) break;
    length += 1 + WordLength(rest.substr(length + 1));
  }
  return Take(Token::Kind::kNumber, length);
}

Token Lexer::String(std::string_view rest) {
  size_t end = 1;
  while (end < rest.size() && rest[end] != rest.front()) end += rest[end] == '\\' ? 2 : 1;
  if (end >= rest.size()) {
    return Refuse(rest.size(), "this string is never closed",
                  absl::StrCat("end it with ", Quoted(rest.substr(0, 1))));
  }
  std::string value;
  if (!absl::CUnescape({rest.data() + 1, end - 1}, &value) || Utf8Prefix(value) < value.size()) {
    return Refuse(end + 1, "this string has an escape that stands for no character",
                  R"(write `\\` for a backslash)");
  }
  Token token = Take(Token::Kind::kString, end + 1);
  token.string = std::move(value);
  return token;
}

Token Lexer::QuotedName(std::string_view rest) {
  const size_t end = rest.find('`', 1);
  if (end == std::string_view::npos) return Refuse(1, "this backquote is never closed");
  Token token = Take(Token::Kind::kQuotedName, end + 1);
  token.text = rest.substr(1, end - 1);
  return token;
}

Token Lexer::Symbol(std::string_view rest) {
  constexpr auto kPairs =
      std::to_array<std::string_view>({"&&", "||", "==", "!=", "<=", ">=", "+=", "-="});
  if (std::ranges::find(kPairs, rest.substr(0, 2)) != kPairs.end()) {
    return Take(Token::Kind::kSymbol, 2);
  }
  if (std::string_view("!<>=+-*/%?:,;()[]").find(rest.front()) != std::string_view::npos) {
    return Take(Token::Kind::kSymbol, 1);
  }
  std::string_view after = rest;
  const char32_t character = TakeCharacter(after);
  const size_t length = rest.size() - after.size();
  std::string message = Quoted(rest.substr(0, length));
  if (character >= 0x80 && character != kNotUtf8) {
    absl::StrAppendFormat(&message, " (U+%04X)", uint32_t{character});
  }
  const std::string replacement(ReplacementFor(character));
  return Refuse(length, message + " has no meaning in an expression",
                replacement.empty() ? "" : "write " + replacement);
}

}  // namespace surefoot
