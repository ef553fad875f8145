#include "planner/explanations/formula_text.h"

#include <utility>

namespace surefoot::search {
namespace {

class FormulaWriter {
 public:
  FormulaWriter(const Model& model, const World& world) : model_(model), world_(world) {}

  std::string Text(FormulaId id) { return world_.Describe(ToExpression(id)); }

 private:
  static constexpr int kMostNodes = 60;

  // The printer shows the name of an object as it is.
  static Expression Verbatim(std::string text) {
    return {.type = Type::kString, .constant = Value::String(std::move(text)), .object_type = 0};
  }

  Expression ToExpression(FormulaId id) {
    const Formula& node = model_.formulas[id];
    const std::span<const FormulaId> operands = model_.formulas.operands(id);
    if (++nodes_ > kMostNodes || node.op == kFurther) return Verbatim("…");
    if (node.op == Op::kKnown) return Verbatim(Text(operands[0]) + " is known");
    if (node.op == Op::kVariable) {
      return Verbatim(world_.SlotName(model_.variables[node.variable].slot));
    }
    Expression expression = {.op = node.op, .type = node.type};
    if (node.op == Op::kConstant) expression.constant = model_.ToValue(node.type, node.constant);
    for (FormulaId operand : operands) {
      expression.operands.push_back(ToExpression(operand));
      if (nodes_ > kMostNodes && expression.operands.size() >= 3) break;
    }
    return expression;
  }

  const Model& model_;
  const World& world_;
  int nodes_ = 0;
};

}  // namespace

std::string TextOf(FormulaId formula, const Model& model, const World& world) {
  return FormulaWriter(model, world).Text(formula);
}

}  // namespace surefoot::search
