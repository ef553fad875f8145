#pragma once

#include <string>
#include <string_view>

#include "planner/expressions/lexer.h"

namespace surefoot {

// The parser's place among the tokens. After a failure it yields only the end, so the parser
// unwinds without a check at every call, and reports nothing more.
class TokenCursor {
 public:
  TokenCursor(std::string_view text, Mistakes& mistakes);

  const Token& next() const { return next_; }
  bool at_end() const { return next_.kind == Token::Kind::kEnd; }
  bool failed() const { return failed_; }
  // From `begin` to the end of the last token taken.
  Span From(int begin) const { return {begin, taken_.end}; }

  Token Take();
  // Takes the next token if it is this symbol or word.
  bool Accept(std::string_view text);
  // The same, but fails otherwise.
  void Expect(std::string_view text, std::string hint = "");
  Identifier ExpectName(std::string_view what);

  // Reports a mistake that parsing can go on from.
  void Report(Span span, std::string message, std::string hint = "");
  void Fail(Span span, std::string message, std::string hint = "");
  // Fails with "expected `what`, but found…".
  void FailExpecting(std::string_view what, std::string hint = "");

 private:
  void Advance();

  Lexer lexer_;
  Mistakes& mistakes_;
  Token next_;
  Span taken_;
  bool failed_ = false;
};

}  // namespace surefoot
