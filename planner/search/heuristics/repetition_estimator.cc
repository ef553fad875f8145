#include "planner/search/heuristics/repetition_estimator.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace surefoot::search {

RepetitionEstimator::RepetitionEstimator(const Task& task)
    : task_(task), model_(*task.model), measured_(task.fact_count()), gauged_(task.fact_count()) {
  for (Fact test = task.first_test; test < task.first_disjunction; ++test) {
    const FormulaId condition = task.conditions[test];
    const Op op = model_.formulas[condition].op;
    if (task.linear[test] != nullptr || (!IsOrdering(op) && op != Op::kEqual)) continue;
    if (!IsNumber(model_.formulas[model_.formulas.operands(condition)[0]].type)) continue;
    measured_[test] = 1;
    gaps_.resize(test + 1);
  }
}

void RepetitionEstimator::StartAt(const Word* state) {
  state_ = state;
  gauged_.Clear();
}

template <typename Read>
double RepetitionEstimator::Gap(Fact test, const Read& read) {
  const FormulaId condition = task_.conditions[test];
  work_ += 3 * model_.formulas[condition].tree_size;
  const Scalar left = model_.formulas.Evaluate(model_.formulas.operands(condition)[0], read);
  const Scalar right = model_.formulas.Evaluate(model_.formulas.operands(condition)[1], read);
  if (!left.known() || !right.known()) return std::numeric_limits<double>::quiet_NaN();
  const double excess = left.as_number() - right.as_number();
  const Op op = model_.formulas[condition].op;
  if (op == Op::kEqual) return std::abs(excess);
  return IsUpperBound(op) ? excess : -excess;
}

RepetitionEstimator::Guess RepetitionEstimator::Toward(Fact test, RuleId rule) {
  const auto before = [&](Var variable) { return task_.ValueOf(variable, state_); };
  if (gauged_.Add(test)) gaps_[test] = Gap(test, before);
  bool accumulates = false;
  const double gap = Gap(test, [&](Var variable) {
    for (WriteId id : task_.register_writes[rule]) {
      const Write& write = model_.writes[id];
      if (write.variable != variable) continue;
      work_ += 3 * model_.formulas[write.value].tree_size;
      accumulates |= std::ranges::binary_search(model_.formulas.variables(write.value), variable);
      return task_.Evaluate(write.value, state_);
    }
    return before(variable);
  });
  const double gain = gaps_[test] - gap;
  if (!std::isfinite(gain) || gap <= 0) return {1, false};
  if (gain > 0 && accumulates) return {std::ceil(gaps_[test] / gain), false};
  return {2 + 2 * std::ceil(gap), true};
}

}  // namespace surefoot::search
