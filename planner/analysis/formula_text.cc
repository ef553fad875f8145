#include "planner/analysis/formula_text.h"

#include <utility>

#include "planner/roles/flat_name.h"

namespace surefoot::search {
namespace {

class FormulaWriter {
 public:
  FormulaWriter(const Model& model, const World& world) : model_(model), world_(world) {}

  std::string Text(FormulaId id, std::span<const WriteId> writes) {
    return world_.Describe(ToExpression(id, writes));
  }

 private:
  static constexpr int kMostNodes = 60;

  // The printer shows the name of an object as it is.
  static Expression Verbatim(std::string text) {
    return {.type = Type::kString, .constant = Value::String(std::move(text)), .object_type = 0};
  }

  std::string NameOf(const DerivedEntry& entry) const {
    FlatName name = {entry.fact->name};
    for (const ObjectId object : entry.arguments) name.keys.push_back(world_.ObjectName(object));
    return ToString(name);
  }

  Expression ToExpression(FormulaId id, std::span<const WriteId> writes) {
    const Formula& node = model_.formulas[id];
    const std::span<const FormulaId> operands = model_.formulas.operands(id);
    if (++nodes_ > kMostNodes || node.op == kFurther) return Verbatim("…");
    if (node.op == Op::kVariable) {
      for (WriteId write : writes) {
        const auto& [variable, value, increment] = model_.writes[write];
        if (variable == node.variable) return ToExpression(value, {});
      }
      return Verbatim(world_.SlotName(model_.variables[node.variable].slot));
    }
    if (const auto label = model_.labels.find(id); label != model_.labels.end() && writes.empty()) {
      return Verbatim(world_.Describe(*label->second.expression, label->second.bound));
    }
    if (node.op == Op::kDerived) return Verbatim(NameOf(model_.formulas.AxiomOf(id).entry));
    Expression expression = {.op = node.op, .type = node.type};
    if (node.op == Op::kConstant) expression.constant = model_.ToValue(node.type, node.constant);
    for (FormulaId operand : operands) {
      expression.operands.push_back(ToExpression(operand, writes));
      if (nodes_ > kMostNodes && expression.operands.size() >= 3) break;
    }
    return expression;
  }

  const Model& model_;
  const World& world_;
  int nodes_ = 0;
};

}  // namespace

std::string TextOf(FormulaId formula, std::span<const WriteId> writes, const Model& model,
                   const World& world) {
  return FormulaWriter(model, world).Text(formula, writes);
}

}  // namespace surefoot::search
