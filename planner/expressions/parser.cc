#include "planner/expressions/parser.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/spelling.h"
#include "planner/expressions/text.h"
#include "planner/expressions/token_cursor.h"

namespace surefoot {
namespace {

// These are words only before a `(`, so each may also be a name.
struct Function {
  std::string_view name;
  Op op;
};
constexpr std::string_view kClamp = "clamp";
constexpr std::string_view kCount = "count";
constexpr auto kFunctions = std::to_array<Function>({
    {"min", Op::kMin},
    {"max", Op::kMax},
    {kClamp, Op::kMin},
    {"abs", Op::kAbs},
    {"floor", Op::kFloor},
    {"ceil", Op::kCeil},
    {"sqrt", Op::kSqrt},
    {"known", Op::kKnown},
    {"all", Op::kAll},
    {"any", Op::kAny},
    {kCount, Op::kSum},
    {"sum", Op::kSum},
});

// The operator that `token` is when it follows an operand.
std::optional<Op> InfixOp(const Token& token) {
  if (token.kind == Token::Kind::kEnd) return std::nullopt;
  if (token.Is("and")) return Op::kAnd;
  if (token.Is("or")) return Op::kOr;
  if (token.Is("not")) return Op::kIn;
  if (token.Is("=")) return Op::kEqual;
  for (auto code = static_cast<int>(Op::kAnd); code <= static_cast<int>(Op::kConditional); ++code) {
    const auto op = static_cast<Op>(code);
    if (op != Op::kNegate && token.Is(SymbolOf(op))) return op;
  }
  return std::nullopt;
}

class Parser {
 public:
  Parser(std::string_view text, Mistakes& mistakes) : tokens_(text, mistakes) {}

  std::optional<Syntax> WholeExpression() {
    Syntax syntax = Operand(Precedence::kConditional);
    if (!tokens_.at_end()) {
      tokens_.FailExpecting("an operator or the end of the expression",
                            tokens_.next().Is(")") ? "remove it, or add the `(` that it closes"
                                                   : "join conditions with `and` or `or`");
    }
    if (tokens_.failed()) return std::nullopt;
    return syntax;
  }

  std::optional<std::vector<AssignmentSyntax>> WholePostcondition() {
    std::vector<AssignmentSyntax> assignments;
    do {
      assignments.push_back(OneAssignment());
    } while ((tokens_.Accept(",") || tokens_.Accept(";")) && !tokens_.at_end());
    if (!tokens_.at_end()) {
      tokens_.FailExpecting("`,` or the end of the postcondition",
                            tokens_.next().Is("else") ? "write `x = condition ? a : b`"
                                                      : "separate assignments with `,` or `;`");
    }
    if (tokens_.failed()) return std::nullopt;
    return assignments;
  }

 private:
  AssignmentSyntax OneAssignment() {
    AssignmentSyntax assignment;
    if (tokens_.next().Is("!") || tokens_.next().Is("not")) {
      tokens_.FailExpecting("a variable to assign", "write `name = false`");
    }
    assignment.target = Reference(tokens_.ExpectName("a variable to assign"));
    if (tokens_.Accept("+=")) {
      assignment.update = Op::kAdd;
    } else if (tokens_.Accept("-=")) {
      assignment.update = Op::kSubtract;
    } else if (tokens_.next().Is("==")) {
      tokens_.Report(tokens_.Take().span, "`==` compares, but a postcondition assigns",
                     "write `=`");
    } else if (!tokens_.Accept("=")) {
      tokens_.FailExpecting("`=`, `+=` or `-=`",
                            "a postcondition is assignments, such as "
                            "`open = true, keys -= 1`");
    }
    in_value_ = true;
    assignment.value = Operand(Precedence::kConditional);
    in_value_ = false;
    assignment.for_each = Binders();
    if (tokens_.Accept("if")) assignment.condition = Operand(Precedence::kConditional);
    return assignment;
  }

  // An expression whose operators bind at least as tightly as `loosest`.
  Syntax Operand(Precedence loosest) {
    Syntax left;
    if (++nesting_ > kMaxExpressionDepth) {
      FailTooDeep(tokens_.next().span);
    } else {
      left = Prefixed(loosest);
    }
    bool compared = false;
    for (auto op = InfixOp(tokens_.next()); op && PrecedenceOf(*op) >= loosest;
         op = InfixOp(tokens_.next())) {
      const bool compares = PrecedenceOf(*op) == Precedence::kComparison;
      if (compared && compares) {
        tokens_.Fail(tokens_.next().span, "comparisons do not chain", "write `a < b and b < c`");
      }
      compared = compares;
      Extend(left, *op);
    }
    --nesting_;
    return left;
  }

  // Takes the infix operator `op` and what follows it, with `left` as its first operand.
  void Extend(Syntax& left, Op op) {
    const bool negated = tokens_.next().Is("not");
    if (tokens_.next().Is("=")) ReportAssignmentInCondition();
    tokens_.Take();
    if (left.op != op || (op != Op::kAnd && op != Op::kOr)) Wrap(left, op);
    if (op == Op::kIn) {
      if (negated) tokens_.Expect("in", "join conditions with `and` or `or`");
      tokens_.Expect("[", "write `x in [a, b]`");
      List(left, "]");
      if (negated) Wrap(left, Op::kNot);
    } else if (op == Op::kConditional) {
      Append(left, Operand(Precedence::kConditional));
      tokens_.Expect(":", "write `condition ? a : b`, and in YAML put it all in quotes");
      Append(left, Operand(Precedence::kConditional));
    } else {
      Append(left, Operand(Tighter(PrecedenceOf(op))));
    }
  }

  void ReportAssignmentInCondition() {
    if (in_value_) {
      tokens_.Fail(tokens_.next().span, "an assignment cannot be part of a value",
                   "separate assignments with `,` or `;`, or write `==` to compare");
    }
    tokens_.Report(tokens_.next().span, "`=` assigns, but a condition compares", "write `==`");
  }

  Syntax Prefixed(Precedence loosest) {
    const bool word = tokens_.next().Is("not");
    const bool minus = tokens_.next().Is("-");
    if (!word && !minus && !tokens_.next().Is("!")) return Atom();
    Syntax node = {.op = minus ? Op::kNegate : Op::kNot, .span = tokens_.Take().span};
    if (word && loosest > Precedence::kWordNot) {
      tokens_.Fail(node.span, "`not` binds too loosely to stand here", "write `(not x)` or `!x`");
    }
    // The sign is part of a literal, or else the least int could not be written.
    if (minus && tokens_.next().kind == Token::Kind::kNumber) return Number("-", node.span.begin);
    Append(node, Operand(word ? Precedence::kWordNot : Precedence::kPrefix));
    return node;
  }

  Syntax Atom() {
    const Token& next = tokens_.next();
    const Span span = next.span;
    if (next.kind == Token::Kind::kNumber) return Number("", span.begin);
    if (next.kind == Token::Kind::kString) {
      return {.span = span, .constant = Value::String(tokens_.Take().string)};
    }
    if (next.Is("true") || next.Is("false")) {
      return {.span = span, .constant = Value::Bool(tokens_.Take().Is("true"))};
    }
    if (tokens_.Accept("(")) {
      Syntax inner = Operand(Precedence::kConditional);
      tokens_.Expect(")");
      inner.span = tokens_.From(span.begin);
      return inner;
    }
    const Identifier name = tokens_.ExpectName("a value");
    return tokens_.Accept("(") ? FunctionCall(name) : Reference(name);
  }

  Syntax Number(std::string text, int begin) {
    text += tokens_.Take().text;
    const bool is_int = text.find_first_not_of("-0123456789") == std::string::npos;
    const char* const end = text.data() + text.size();
    int64_t whole = 0;
    double real = 0;
    const auto [stop, error] =
        is_int ? std::from_chars(text.data(), end, whole) : std::from_chars(text.data(), end, real);
    const Span span = tokens_.From(begin);
    if (stop != end) {
      tokens_.Fail(span, Quoted(text) + " is not a number");
    } else if (error != std::errc()) {
      tokens_.Fail(span, Quoted(text) + " does not fit in " + (is_int ? "an int" : "a double"),
                   is_int ? "ints have 64 bits; add `.0` to make it a double" : "");
    }
    return {.span = span, .constant = is_int ? Value::Int(whole) : Value::Double(real + 0.0)};
  }

  Syntax Reference(const Identifier& name) {
    Syntax node = {.op = Op::kVariable, .span = name.span, .name = name};
    if (tokens_.Accept("[")) List(node, "]");
    return node;
  }

  Syntax FunctionCall(const Identifier& name) {
    const auto* const function = std::ranges::find_if(
        kFunctions, [&](const Function& one) { return EqualsIgnoringCase(one.name, name.text); });
    if (function == kFunctions.end()) {
      const std::string hint =
          DidYouMean(Speller().Closest(name.text, kFunctions, &Function::name));
      tokens_.Fail(name.span, "unknown function " + Quoted(name.text),
                   hint.empty() ? "there are min, max, clamp, abs, floor, ceil, sqrt, known, all, "
                                  "any, count and sum; a variable's keys go in square brackets"
                                : hint);
      return {};
    }
    if (IsQuantifier(function->op)) return Quantified(*function, name);
    Syntax node = {.op = function->op, .span = name.span};
    List(node, ")");
    if (function->name == kClamp) return Clamped(std::move(node));
    const bool many = node.op == Op::kMin || node.op == Op::kMax;
    if (many != (node.operands.size() > 1)) {
      const char* const one = node.op == Op::kKnown ? " takes one value" : " takes one number";
      tokens_.Fail(node.span, Quoted(name.text) + (many ? " takes two or more numbers" : one));
    }
    return node;
  }

  // clamp(x, low, high) is min(max(x, low), high).
  Syntax Clamped(Syntax call) {
    if (call.operands.size() != 3) {
      tokens_.Fail(call.span, "`clamp` takes three numbers", "write `clamp(x, low, high)`");
      return call;
    }
    Syntax node = std::move(call.operands[0]);
    Wrap(node, Op::kMax);
    Append(node, std::move(call.operands[1]));
    Wrap(node, Op::kMin);
    Append(node, std::move(call.operands[2]));
    node.span = call.span;
    return node;
  }

  static Syntax IntAt(Span span, int64_t value) {
    return {.span = span, .constant = Value::Int(value)};
  }

  // `condition ? value : 0`.
  Syntax ZeroUnless(Syntax condition, Syntax value) {
    Wrap(condition, Op::kConditional);
    Append(condition, std::move(value));
    Append(condition, IntAt(condition.span, 0));
    return condition;
  }

  // all(p if c) is all(!c || p), any(p if c) is any(c && p), and count(p if c) is count(c && p).
  Syntax Filtered(Op op, Syntax filter, Syntax body) {
    if (op == Op::kAll) Wrap(filter, Op::kNot);
    Wrap(filter, op == Op::kAll ? Op::kOr : Op::kAnd);
    Append(filter, std::move(body));
    return filter;
  }

  Syntax Quantified(const Function& function, const Identifier& keyword) {
    const Op op = function.op;
    const bool adds_values = op == Op::kSum && function.name != kCount;
    Syntax body = Operand(Precedence::kConditional);
    const std::vector<Binder> binders = Binders();
    if (binders.empty()) {
      tokens_.FailExpecting("`for`",
                            absl::StrCat("write `", std::string(function.name),
                                         adds_values ? "(area" : "(open", "[r] for r in room)`"));
    }
    // `count(r for r in room if …)` counts the objects themselves.
    const auto is_the_body = [&](const Binder& binder) {
      return binder.name.text == body.name.text;
    };
    if (function.name == kCount && body.op == Op::kVariable && body.operands.empty() &&
        std::ranges::any_of(binders, is_the_body)) {
      body = {.span = body.span, .constant = Value::Bool(true)};
    }
    if (tokens_.Accept("if")) {
      Syntax filter = Operand(Precedence::kConditional);
      body = adds_values ? ZeroUnless(std::move(filter), std::move(body))
                         : Filtered(op, std::move(filter), std::move(body));
    }
    if (function.name == kCount) {
      Syntax one = IntAt(body.span, 1);
      body = ZeroUnless(std::move(body), std::move(one));
    }
    tokens_.Expect(")");
    for (size_t i = binders.size(); i-- > 0;) {
      Wrap(body, op);
      body.span = tokens_.From(keyword.span.begin);
      body.name = binders[i].name;
      body.type = binders[i].type;
    }
    return body;
  }

  std::vector<Binder> Binders() {
    std::vector<Binder> binders;
    while (tokens_.Accept("for")) {
      const Identifier name = tokens_.ExpectName("a name for the object");
      tokens_.Expect("in", "write `for r in room`");
      binders.push_back({name, tokens_.ExpectName("the name of a type")});
      if (binders.size() > kMaxArity) {
        tokens_.Fail(name.span, absl::StrCat("there are over ", kMaxArity, " `for`s in a row"));
      }
    }
    return binders;
  }

  // Appends expressions separated by commas, up to and with `closer`.
  void List(Syntax& node, std::string_view closer) {
    do {
      Append(node, Operand(Precedence::kConditional));
    } while (tokens_.Accept(",") && !tokens_.next().Is(closer));
    tokens_.Expect(closer);
    node.span = tokens_.From(node.span.begin);
  }

  // Replaces `node` with an `op` whose first operand it is.
  void Wrap(Syntax& node, Op op) {
    Syntax parent = {.op = op, .span = node.span};
    parent.operands.reserve(2);
    Append(parent, std::move(node));
    node = std::move(parent);
  }

  void Append(Syntax& node, Syntax&& operand) {
    node.span.end = std::max(node.span.end, operand.span.end);
    node.depth = std::max(node.depth, operand.depth + 1);
    if (node.depth > kMaxExpressionDepth) FailTooDeep(operand.span);
    node.operands.push_back(std::move(operand));
  }

  void FailTooDeep(Span span) {
    tokens_.Fail(span, absl::StrCat("this expression is over ", kMaxExpressionDepth, " deep"),
                 "each `+` of a long sum is a level: group its terms in parentheses");
  }

  TokenCursor tokens_;
  int nesting_ = 0;
  bool in_value_ = false;
};

}  // namespace

std::optional<Syntax> ParseExpression(std::string_view text, Mistakes& mistakes) {
  return Parser(text, mistakes).WholeExpression();
}

std::optional<std::vector<AssignmentSyntax>> ParsePostcondition(std::string_view text,
                                                                Mistakes& mistakes) {
  return Parser(text, mistakes).WholePostcondition();
}

}  // namespace surefoot
