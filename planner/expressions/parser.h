// From text to syntax trees. The grammar, loosest first:
//
//   postcondition = assignment {("," | ";") assignment}
//   assignment    = name [keys] ("=" | "+=" | "-=") expression {binder} ["if" expression]
//   expression    = or ["?" expression ":" expression]
//   or            = and {("||" | "or") and}
//   and           = not {("&&" | "and") not}
//   not           = "not" not | comparison
//   comparison    = sum [("==" | "!=" | "<" | "<=" | ">" | ">=") sum | ["not"] "in" keys]
//   sum           = product {("+" | "-") product}
//   product       = prefix {("*" | "/" | "%") prefix}
//   prefix        = ("!" | "-") prefix | atom
//   atom          = literal | name [keys] | "(" expression ")" | function "(" list ")"
//                 | quantifier "(" expression binder {binder} ["if" expression] ")"
//   quantifier    = "all" | "any" | "count" | "sum"
//   binder        = "for" name "in" name
//   keys          = "[" list "]"

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "planner/expressions/syntax.h"

namespace surefoot {

// Each appends to `mistakes`. After one whose repair is plain, such as `=` for `==`, it still
// returns a tree, so that the checker can find the rest.
std::optional<Syntax> ParseExpression(std::string_view text, Mistakes& mistakes);
std::optional<std::vector<AssignmentSyntax>> ParsePostcondition(std::string_view text,
                                                                Mistakes& mistakes);

}  // namespace surefoot
