#include "planner/expressions/printer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/expressions/names.h"
#include "planner/expressions/syntax.h"

namespace surefoot {
namespace {

class Printer {
 public:
  Printer(const Vocabulary& vocabulary, std::span<const Parameter> parameters)
      : vocabulary_(vocabulary) {
    for (const Parameter& parameter : parameters) bound_.push_back(parameter.name);
  }
  Printer(const Vocabulary& vocabulary, std::span<const std::string> arguments)
      : vocabulary_(vocabulary), bound_(arguments.begin(), arguments.end()), for_people_(true) {}

  std::string Print(const Expression& expression) && {
    Write(expression);
    return std::move(out_);
  }

  std::string Print(const Assignment& assignment) && {
    bound_.insert(bound_.end(), assignment.for_each_names.begin(), assignment.for_each_names.end());
    Write(assignment.target);
    out_.append(" ").append(assignment.additive ? SymbolOf(assignment.value.op) : "").append("= ");
    Write(assignment.additive ? assignment.value.operands[1] : assignment.value);
    for (size_t i = 0; i < assignment.for_each.size(); ++i) {
      WriteBinder(assignment.for_each_names[i], assignment.for_each[i]);
    }
    if (assignment.condition) {
      out_ += " if ";
      Write(*assignment.condition);
    }
    return std::move(out_);
  }

 private:
  // In parentheses if it binds more loosely than `loosest`.
  void Write(const Expression& node, Precedence loosest = Precedence::kConditional) {
    const bool enclosed = PrecedenceOf(node.op) < loosest;
    if (enclosed) out_ += '(';
    WriteBare(node);
    if (enclosed) out_ += ')';
  }

  void WriteBare(const Expression& node) {
    const std::span<const Expression> operands = node.operands;
    const Precedence precedence = PrecedenceOf(node.op);
    if (node.op == Op::kConstant) {
      WriteConstant(node);
    } else if (node.op == Op::kBound) {
      WriteName(node.index < std::ssize(bound_) ? bound_[node.index] : std::string_view("?"));
    } else if (node.op == Op::kVariable || node.op == Op::kDerived) {
      WriteName(node.fact != nullptr ? node.fact->name : vocabulary_.variables[node.index].name);
      if (!operands.empty()) WriteList('[', operands, ']');
    } else if (IsQuantifier(node.op)) {
      WriteQuantifier(node);
    } else if (node.op == Op::kIn) {
      Write(operands[0], Tighter(precedence));
      out_ += " in ";
      WriteList('[', operands.subspan(1), ']');
    } else if (node.op == Op::kConditional) {
      Write(operands[0], Tighter(precedence));
      out_ += " ? ";
      Write(operands[1]);
      out_ += " : ";
      Write(operands[2]);
    } else if (precedence == Precedence::kAtom) {
      out_ += SymbolOf(node.op);
      WriteList('(', operands, ')');
    } else if (precedence == Precedence::kPrefix) {
      out_ += SymbolOf(node.op);
      Write(operands[0], precedence);
    } else {
      Write(operands[0], precedence == Precedence::kComparison ? Tighter(precedence) : precedence);
      for (const Expression& operand : operands.subspan(1)) {
        out_.append(" ").append(SymbolOf(node.op)).append(" ");
        Write(operand, Tighter(precedence));
      }
    }
  }

  void WriteConstant(const Expression& node) {
    if (node.object_type == kNoObjectType) {
      out_ += ToString(node.constant);
      return;
    }
    // An object whose name means something else here can only have been written as a string.
    const std::string& name = node.constant.as_string();
    const bool hidden =
        vocabulary_.HasValueNamed(name) || std::ranges::find(bound_, name) != bound_.end();
    if (hidden && !for_people_) {
      out_ += ToString(node.constant);
    } else {
      WriteName(name);
    }
  }

  void WriteQuantifier(const Expression& node) {
    const Expression& body = node.operands[0];
    const bool counts = body.op == Op::kConditional && body.operands[1].constant == Value::Int(1) &&
                        body.operands[2].constant == Value::Int(0);
    out_.append(counts ? "count" : SymbolOf(node.op)).append("(");
    bound_.push_back(node.constant.as_string());
    Write(counts ? body.operands[0] : body);
    bound_.pop_back();
    WriteBinder(node.constant.as_string(), node.index);
    out_ += ')';
  }

  void WriteBinder(std::string_view name, ObjectTypeId type) {
    out_ += " for ";
    WriteName(name);
    out_ += " in ";
    WriteName(vocabulary_.types[type].name);
  }

  void WriteList(char opener, std::span<const Expression> items, char closer) {
    out_ += opener;
    for (const Expression& item : items) {
      if (&item != items.data()) out_ += ", ";
      Write(item);
    }
    out_ += closer;
  }

  void WriteName(std::string_view name) { out_ += for_people_ ? std::string(name) : Spelled(name); }

  const Vocabulary& vocabulary_;
  std::vector<std::string_view> bound_;
  bool for_people_ = false;
  std::string out_;
};

}  // namespace

std::string ToString(const Expression& expression, const Vocabulary& vocabulary,
                     std::span<const Parameter> parameters) {
  return Printer(vocabulary, parameters).Print(expression);
}

std::string ToString(const Assignment& assignment, const Vocabulary& vocabulary,
                     std::span<const Parameter> parameters) {
  return Printer(vocabulary, parameters).Print(assignment);
}

std::string Describe(const Expression& expression, const Vocabulary& vocabulary,
                     std::span<const std::string> arguments) {
  return Printer(vocabulary, arguments).Print(expression);
}

std::string Signature(const Variable& variable, const Vocabulary& vocabulary) {
  std::string text = variable.name;
  for (size_t i = 0; i < variable.keys.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? "[" : ", ", vocabulary.types[variable.keys[i]].name);
  }
  return variable.keys.empty() ? text : text + "]";
}

std::string WrongKeyCount(const Variable& variable, size_t given) {
  const size_t wanted = variable.keys.size();
  if (wanted == 0) return Quoted(variable.name) + " takes no keys";
  return absl::StrCat(Quoted(variable.name), " takes ", wanted, wanted == 1 ? " key" : " keys",
                      ", but has ", given, " here");
}

}  // namespace surefoot
