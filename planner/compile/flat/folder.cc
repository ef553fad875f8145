#include "planner/compile/flat/folder.h"

#include <algorithm>
#include <cmath>

namespace surefoot::search {
namespace {

constexpr int64_t kWorkPerFormula = 10;

// Narrows the conjunction to `low <= sum <= high`. False if it then cannot hold.
bool RequireRange(const Affine& sum, double low, double high, Quantities& quantities,
                  Conjunction& conjunction) {
  if (sum.IsConstant()) return sum.constant >= low && sum.constant <= high;
  Condition condition = {.low = low, .high = high};
  condition.quantity = quantities.Intern(sum);
  auto* const same = std::ranges::find(conjunction, condition.quantity, &Condition::quantity);
  if (same == conjunction.end()) {
    conjunction.push_back(condition);
    return low <= high;
  }
  same->low = std::max(same->low, low);
  same->high = std::min(same->high, high);
  return same->low <= same->high;
}

// The comparison that holds of `b` and `a` where `op` holds of `a` and `b`.
Op Mirrored(Op op) {
  if (op == Op::kLess) return Op::kGreater;
  if (op == Op::kLessEqual) return Op::kGreaterEqual;
  if (op == Op::kGreater) return Op::kLess;
  return op == Op::kGreaterEqual ? Op::kLessEqual : op;
}

}  // namespace

void Folder::Assume(const Assumptions& assumptions) {
  assumptions_ = assumptions;
  if (assumptions.empty()) return;
  assumption_id_ =
      assumption_ids_.try_emplace(assumptions, assumption_ids_.size() + 1).first->second;
}

Affine Folder::Fold(FormulaId formula) {
  const Formula& node = formulas_[formula];
  work_ += kWorkPerFormula;
  if (node.op == Op::kConstant) return {ToDouble(node.constant)};
  const auto* assumed = std::ranges::find_if(assumptions_, [&](const auto& assumption) {
    return std::ranges::binary_search(formulas_.variables(formula), assumption.first);
  });
  const bool reads_assumed = assumed != assumptions_.end();
  if (node.op == Op::kVariable) {
    return reads_assumed ? Affine{assumed->second} : meanings_[node.variable];
  }
  // Small formulas are quicker to fold again than to look up.
  constexpr int kSmallTree = 5;
  if (node.tree_size <= kSmallTree) return FoldOperator(formula);
  const std::pair key(formula, reads_assumed ? assumption_id_ : 0);
  if (const auto found = folded_.find(key); found != folded_.end()) return found->second;
  Affine result = FoldOperator(formula);
  folded_.emplace(key, result);
  return result;
}

Affine Folder::FoldOperator(FormulaId formula) {
  const Op op = formulas_[formula].op;
  if (op == Op::kAnd || op == Op::kOr) return FoldConnective(formula);
  const std::span<const FormulaId> parts = formulas_.operands(formula);
  absl::InlinedVector<Affine, 3> operands = {Fold(parts[0])};
  if (op == Op::kConditional && operands[0].IsConstant()) {
    if (std::isnan(operands[0].constant)) return operands[0];
    return Fold(parts[operands[0].constant != 0 ? 1 : 2]);
  }
  for (FormulaId part : parts.subspan(1)) operands.push_back(Fold(part));
  return quantities_.Make(op, operands);
}

Affine Folder::FoldConnective(FormulaId formula) {
  const Op op = formulas_[formula].op;
  const double decisive = op == Op::kOr ? 1 : 0;
  absl::InlinedVector<Affine, 3> open;
  for (FormulaId part : formulas_.operands(formula)) {
    Affine operand = Fold(part);
    if (operand.IsConstant() && operand.constant == decisive) return operand;
    if (!operand.IsConstant() || std::isnan(operand.constant)) open.push_back(std::move(operand));
  }
  if (open.empty()) return {1 - decisive};
  return open.size() == 1 ? open[0] : quantities_.Make(op, open);
}

bool Folder::Require(FormulaId condition, Conjunction& conjunction) {
  const Op op = formulas_[condition].op;
  const std::span<const FormulaId> parts = formulas_.operands(condition);
  if (op == Op::kAnd) {
    return std::ranges::all_of(parts, [&](FormulaId part) { return Require(part, conjunction); });
  }
  if (op == Op::kOr) {
    std::vector<Conjunction> alternatives;
    for (FormulaId part : parts) {
      Conjunction alternative;
      if (!Require(part, alternative)) continue;
      if (alternative.empty()) return true;
      alternatives.push_back(std::move(alternative));
    }
    return RequireAny(std::move(alternatives), conjunction);
  }
  if (IsComparison(op)) return RequireComparison(condition, conjunction);
  if (op == Op::kKnown) {
    return RequireRange(Fold(parts[0]), -HUGE_VAL, HUGE_VAL, quantities_, conjunction);
  }
  if (op == Op::kNot) return RequireRange(Fold(parts[0]), 0, 0, quantities_, conjunction);
  return RequireRange(Fold(condition), 1, 1, quantities_, conjunction);
}

bool Folder::RequireComparison(FormulaId comparison, Conjunction& conjunction) {
  const std::span<const FormulaId> sides = formulas_.operands(comparison);
  const Type left_type = formulas_[sides[0]].type;
  Affine sum = Fold(sides[0]);
  const Affine right = Fold(sides[1]);
  // The difference of two names says nothing of how near they are to being equal.
  if (!IsNumber(left_type) && !sum.IsConstant() && !right.IsConstant()) {
    return RequireRange(Fold(comparison), 1, 1, quantities_, conjunction);
  }

  // Brings it to `sum op bound`, where the first weight is positive, and 1 if it is the only one.
  Op op = formulas_[comparison].op;
  sum.Add(right, -1);
  double bound = -std::exchange(sum.constant, 0);
  double unit = left_type == Type::kDouble || formulas_[sides[1]].type == Type::kDouble ? 0 : 1;
  if (!sum.IsConstant()) {
    const double first = sum.addends[0].weight;
    const double divisor = sum.addends.size() == 1 ? first : std::copysign(1, first);
    for (Addend& addend : sum.addends) addend.weight = decimal::Divide(addend.weight, divisor);
    bound = decimal::Divide(bound, divisor);
    if (std::abs(divisor) != 1) unit = 0;
    if (divisor < 0) op = Mirrored(op);
  }
  const double above = unit > 0 ? bound + unit : std::nextafter(bound, HUGE_VAL);
  const double below = unit > 0 ? bound - unit : std::nextafter(bound, -HUGE_VAL);
  const auto within = [&](double low, double high, Conjunction& conditions) {
    return RequireRange(sum, low, high, quantities_, conditions);
  };
  if (op == Op::kEqual) return within(bound, bound, conjunction);
  if (op == Op::kLess) return within(-HUGE_VAL, below, conjunction);
  if (op == Op::kLessEqual) return within(-HUGE_VAL, bound, conjunction);
  if (op == Op::kGreater) return within(above, HUGE_VAL, conjunction);
  if (op == Op::kGreaterEqual) return within(bound, HUGE_VAL, conjunction);
  if (sum.IsConstant()) return bound < 0 || bound > 0;
  std::vector<Conjunction> either_side(2);
  return within(-HUGE_VAL, below, either_side[0]) && within(above, HUGE_VAL, either_side[1]) &&
         RequireAny(std::move(either_side), conjunction);
}

bool Folder::RequireAny(std::vector<Conjunction> alternatives, Conjunction& conjunction) {
  if (alternatives.empty()) return false;
  if (alternatives.size() > 1) {
    conjunction.push_back({quantities_.AddDisjunction(std::move(alternatives))});
    return true;
  }
  return std::ranges::all_of(alternatives[0], [&](const Condition& part) {
    return RequireRange(Affine::Of(part.quantity), part.low, part.high, quantities_, conjunction);
  });
}

}  // namespace surefoot::search
