#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "planner/expressions/syntax.h"

namespace surefoot {

struct Token {
  enum class Kind : uint8_t { kEnd, kSymbol, kWord, kQuotedName, kNumber, kString, kMistake };

  Kind kind = Kind::kEnd;
  Span span;
  std::string_view text;  // As written, less the backquotes of a quoted name.
  std::string string;     // What a string literal stands for.

  // Whether this is that symbol, or that word in any case.
  bool Is(std::string_view wanted) const;
};

// Cuts an expression's text into tokens. After a kMistake, mistake() says what is wrong.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token Next();
  const Mistake& mistake() const { return mistake_; }

 private:
  Token Take(Token::Kind kind, size_t length);
  Token Refuse(size_t length, std::string message, std::string hint = "");
  Token Number(std::string_view rest);
  Token String(std::string_view rest);
  Token QuotedName(std::string_view rest);
  Token Symbol(std::string_view rest);

  std::string_view text_;
  size_t offset_ = 0;
  Mistake mistake_;
};

}  // namespace surefoot
