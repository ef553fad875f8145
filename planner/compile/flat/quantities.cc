#include "planner/compile/flat/quantities.h"

#include <limits>

#include "planner/compile/model/formula.h"

namespace surefoot::search {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t kWorkPerSum = 2;
constexpr int64_t kWorkPerOperation = 5;

// Applies an operator other than a sum to `count` operands.
template <typename Operand>
double Operate(Op op, bool is_decimal, size_t count, Operand operand) {
  double result = operand(0);
  if (op == Op::kKnown) return std::isnan(result) ? 0 : 1;
  if (op == Op::kConditional) return std::isnan(result) ? result : operand(result != 0 ? 1 : 2);
  if (op == Op::kMultiply && !is_decimal) return result * operand(1);
  if (op == Op::kEqual) return result == operand(1) ? 1 : 0;
  if (op == Op::kMin || op == Op::kMax) {
    for (size_t i = 1; i < count; ++i) {
      const double next = operand(i);
      if (std::isnan(next) || (op == Op::kMin ? next < result : next > result)) result = next;
    }
    return result;
  }
  const auto scalar = [&](size_t index) { return Scalar::Double(operand(index)); };
  const Scalar first = Scalar::Double(result);
  if (op == kFurther)
    return MovesFurther(Op::kLess, first, scalar(1), scalar(2), scalar(3)) ? 1 : 0;
  if (IsComparison(op)) return ToDouble(Compare(op, first, scalar(1)));
  return ToDouble(count == 1 ? Calculate(op, first) : Calculate(op, first, scalar(1)));
}

// 1 if the result rises with that operand, -1 if it falls, and 0 if it may do either. Factors are
// taken to be positive, as stocks and rates mostly are.
int Monotony(Op op, size_t operand) {
  switch (op) {
    case Op::kAdd:
    case Op::kMultiply:
    case Op::kMin:
    case Op::kMax:
    case Op::kFloor:
    case Op::kCeil:
    case Op::kSqrt:
      return 1;
    case Op::kConditional:
      return operand == 0 ? 0 : 1;
    case Op::kDivide:
    case Op::kGreater:
    case Op::kGreaterEqual:
      return operand == 0 ? 1 : -1;
    case Op::kLess:
    case Op::kLessEqual:
      return operand == 0 ? -1 : 1;
    case Op::kOr:
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kModulo:
    case Op::kAbs:
    case Op::kKnown:
    // Make rewrites the first four, and the others are in no quantity.
    case Op::kNot:
    case Op::kAnd:
    case Op::kNegate:
    case Op::kSubtract:
    case Op::kConstant:
    case Op::kVariable:
    case Op::kBound:
    case Op::kIn:
    case Op::kAll:
    case Op::kAny:
    case Op::kSum:
    case Op::kDerived:
      break;
  }
  return 0;
}

// Leaves one slope for each variable and sign: the steepest.
void KeepSteepest(std::vector<Addend>& slopes) {
  std::ranges::sort(slopes, {}, [](const Addend& slope) {
    return std::tuple(static_cast<int>(slope.quantity), slope.weight > 0, -std::abs(slope.weight));
  });
  const auto repeats = std::ranges::unique(slopes, {}, [](const Addend& slope) {
    return std::pair(static_cast<int>(slope.quantity), slope.weight > 0);
  });
  slopes.erase(repeats.begin(), repeats.end());
}

}  // namespace

void Affine::Add(const Affine& other, double factor) {
  constant = decimal::Add(constant, decimal::Multiply(factor, other.constant));
  for (const Addend& addend : other.addends) {
    const double weight = decimal::Multiply(factor, addend.weight);
    auto* const same = std::ranges::find(addends, addend.quantity, &Addend::quantity);
    if (same == addends.end()) {
      if (factor != 0) addends.push_back({addend.quantity, weight});
      continue;
    }
    same->weight = decimal::Add(same->weight, weight);
    if (same->weight == 0) addends.erase(same);
  }
}

Quantities::Quantities(int variables) : variables_(variables), is_decimal_(variables) {
  for (Quantity variable(0); variable < variables; ++variable) {
    const Addend itself = {variable};
    slopes_.Append({&itself, 1});
  }
}

Affine Quantities::Make(Op op, std::span<const Affine> operands) {
  Affine result;
  if (op == Op::kAdd) {
    for (const Affine& operand : operands) result.Add(operand, 1);
  } else if (op == Op::kSubtract) {
    result = operands[0];
    result.Add(operands[1], -1);
  } else if (op == Op::kNegate || op == Op::kNot) {
    result.constant = op == Op::kNot ? 1 : 0;
    result.Add(operands[0], -1);
  } else if (op == Op::kAnd || op == Op::kOr) {
    result = Make(op == Op::kAnd ? Op::kMin : Op::kMax, operands);
  } else if (std::ranges::all_of(operands, &Affine::IsConstant)) {
    const auto constant = [&](size_t i) { return operands[i].constant; };
    result.constant = Operate(op, /*is_decimal=*/true, operands.size(), constant);
  } else if (op == Op::kMultiply && (operands[0].IsConstant() || operands[1].IsConstant())) {
    const int factor = operands[0].IsConstant() ? 0 : 1;
    result.Add(operands[1 - factor], operands[factor].constant);
  } else if (op == Op::kConditional && operands[1].IsConstant() && operands[2].IsConstant() &&
             std::isfinite(operands[1].constant - operands[2].constant)) {
    result = operands[2];
    result.Add(operands[0], decimal::Subtract(operands[1].constant, operands[2].constant));
  } else {
    Node node = {.op = op};
    for (const Affine& operand : operands) node.operands.push_back({Intern(operand)});
    result = Affine::Of(InternNode(std::move(node)));
  }
  return result;
}

Quantity Quantities::Intern(const Affine& sum) {
  const bool is_plain = sum.constant == 0 && sum.addends.size() == 1 && sum.addends[0].weight == 1;
  if (is_plain) return sum.addends[0].quantity;
  return InternNode({.constant = sum.constant, .operands = sum.addends});
}

Quantity Quantities::AddDisjunction(std::vector<Conjunction> alternatives) {
  Node node = {.op = Op::kOr, .alternatives = std::move(alternatives)};
  for (const Conjunction& alternative : node.alternatives) {
    for (const Condition& part : alternative) node.operands.push_back({part.quantity});
  }
  return AddNode(std::move(node));
}

Quantity Quantities::InternNode(Node node) {
  // NaN equals nothing, so it cannot be part of a key.
  const auto is_unknown = [](const Addend& operand) { return std::isnan(operand.weight); };
  if (std::isnan(node.constant) || std::ranges::any_of(node.operands, is_unknown)) {
    return AddNode({.constant = kUnknown});
  }
  const auto [entry, is_new] = ids_.try_emplace({node.op, node.constant, node.operands});
  if (is_new) entry->second = AddNode(std::move(node));
  return entry->second;
}

Quantity Quantities::AddNode(Node node) {
  std::vector<Addend> slopes;
  node.work = node.op == Op::kAdd || node.op == Op::kOr ? kWorkPerSum : kWorkPerOperation;
  node.has_decimal_inputs = !IsBinary(node.constant);
  for (size_t i = 0; i < node.operands.size(); ++i) {
    const auto [operand, weight] = node.operands[i];
    const int monotony = Monotony(node.op, i);
    node.work += Work(operand);
    node.has_decimal_inputs |= IsDecimal(operand) || !IsBinary(weight);
    for (const auto& [variable, slope] : Slopes(operand)) {
      if (monotony >= 0) slopes.push_back({variable, slope * weight});
      if (monotony <= 0) slopes.push_back({variable, -slope * weight});
    }
  }
  KeepSteepest(slopes);
  const bool rounds = node.op == Op::kFloor || node.op == Op::kCeil;
  const bool makes_fractions = node.op == Op::kDivide || node.op == Op::kSqrt;
  is_decimal_.push_back(makes_fractions || (node.has_decimal_inputs && !rounds));
  nodes_.push_back(std::move(node));
  return Quantity(slopes_.Append(slopes));
}

double Quantities::DecimalSum(const Node& node, const double* state) const {
  double sum = node.constant;
  for (const auto& [operand, weight] : node.operands) {
    const double value = Value(operand, state);
    const bool is_unit = std::abs(weight) == 1;
    sum = decimal::Add(sum, is_unit ? weight * value : decimal::Multiply(weight, value));
  }
  return sum;
}

double Quantities::Compute(const Node& node, const double* state) const {
  if (node.op == Op::kAdd) {
    if (node.has_decimal_inputs) return DecimalSum(node, state);
    double sum = 0;
    for (const auto& [operand, weight] : node.operands) sum += weight * Value(operand, state);
    return sum + node.constant;
  }
  if (node.op == Op::kOr) {
    const auto holds = [&](const Conjunction& alternative) { return AllHold(alternative, state); };
    return std::ranges::any_of(node.alternatives, holds) ? 1 : 0;
  }
  return Operate(node.op, node.has_decimal_inputs, node.operands.size(),
                 [&](size_t i) { return Value(node.operands[i].quantity, state); });
}

}  // namespace surefoot::search
