#include "planner/expressions/token_cursor.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"
#include "planner/expressions/text.h"

namespace surefoot {

TokenCursor::TokenCursor(std::string_view text, Mistakes& mistakes)
    : lexer_(text), mistakes_(mistakes) {
  if (text.size() > kMaxExpressionBytes) {
    Fail({}, absl::StrCat("this expression is longer than ", kMaxExpressionBytes, " bytes"));
  }
  Advance();
}

void TokenCursor::Advance() {
  if (failed_) return;
  next_ = lexer_.Next();
  if (next_.kind == Token::Kind::kMistake) {
    Fail(next_.span, lexer_.mistake().message, lexer_.mistake().hint);
  }
}

Token TokenCursor::Take() {
  Token token = std::exchange(next_, {});
  taken_ = token.span;
  Advance();
  return token;
}

bool TokenCursor::Accept(std::string_view text) {
  if (!next_.Is(text)) return false;
  Take();
  return true;
}

void TokenCursor::Expect(std::string_view text, std::string hint) {
  if (!Accept(text)) FailExpecting(Quoted(text), std::move(hint));
}

Identifier TokenCursor::ExpectName(std::string_view what) {
  const bool is_name = next_.kind == Token::Kind::kQuotedName ||
                       (next_.kind == Token::Kind::kWord && !IsReservedWord(next_.text));
  if (!is_name) FailExpecting(what);
  const Token token = Take();
  return {token.text, token.span};
}

void TokenCursor::Report(Span span, std::string message, std::string hint) {
  if (failed_ || mistakes_.size() > kMaxMistakes) return;
  mistakes_.push_back({span, std::move(message), std::move(hint)});
}

void TokenCursor::Fail(Span span, std::string message, std::string hint) {
  Report(span, std::move(message), std::move(hint));
  failed_ = true;
  next_ = {};
}

void TokenCursor::FailExpecting(std::string_view what, std::string hint) {
  if (failed_) return;
  const std::string found = at_end() ? "the expression ends" : "found " + Quoted(next_.text);
  Fail(at_end() ? taken_ : next_.span, "expected " + std::string(what) + ", but " + found,
       std::move(hint));
}

}  // namespace surefoot
