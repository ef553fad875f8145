#include "planner/compile/model/normal_form.h"

#include <algorithm>
#include <utility>

#include "planner/base/assert.h"

namespace surefoot::search {
namespace {

constexpr int kLargestCopiedCondition = 500;

bool ReadsOnlyTame(const Model& model, FormulaId id) {
  return std::ranges::all_of(model.formulas.variables(id),
                             [&](Var variable) { return model.variables[variable].tame; });
}

Op Opposite(Op comparison) {
  SUREFOOT_ASSERT(IsComparison(comparison));
  if (comparison == Op::kEqual) return Op::kNotEqual;
  if (comparison == Op::kNotEqual) return Op::kEqual;
  if (comparison == Op::kLess) return Op::kGreaterEqual;
  if (comparison == Op::kLessEqual) return Op::kGreater;
  return comparison == Op::kGreater ? Op::kLessEqual : Op::kLess;
}

}  // namespace

FormulaId WhetherKnown(Model& model, FormulaId id) {
  Formulas& formulas = model.formulas;
  const Formula node = formulas[id];
  if (node.op == Op::kConstant) return node.constant.known() ? Formulas::kTrue : Formulas::kFalse;
  if (node.op == Op::kVariable) return model.variables[node.variable].known;
  if (node.op == Op::kKnown || node.op == kFurther) return Formulas::kTrue;
  if (node.op == Op::kDerived) {
    const bool may_be_unknown = !node.in_recursion && formulas.AxiomOf(id).may_be_unknown;
    return may_be_unknown ? formulas.Make(Op::kKnown, Type::kBool, {id}) : Formulas::kTrue;
  }

  const bool lazy = node.op == Op::kAnd || node.op == Op::kOr || node.op == Op::kConditional;
  const bool cannot_fail = node.type == Type::kBool || lazy || node.op == Op::kMin ||
                           node.op == Op::kMax ||
                           (ReadsOnlyTame(model, id) && AsSum(formulas, id).has_value());
  if (cannot_fail) {
    FormulaList parts = formulas.CopyOperands(id);
    for (FormulaId& part : parts) part = WhetherKnown(model, part);
    const FormulaId all_known = formulas.Make(Op::kAnd, Type::kBool, parts);
    if (!lazy || all_known == Formulas::kTrue) return all_known;
  }
  return formulas.Make(Op::kKnown, Type::kBool, {id});
}

FormulaId WhetherTrue(Model& model, FormulaId condition) {
  return model.formulas.And(WhetherKnown(model, condition), condition);
}

FormulaId Normalizer::Normalize(FormulaId condition, bool wanted) {
  const size_t key = 2 * static_cast<size_t>(condition) + (wanted ? 1 : 0);
  if (key >= done_.size()) done_.resize(2 * key + 2, kNone);
  if (done_[key] == kNone) {
    const FormulaId normal = Rewrite(condition, wanted);
    done_[key] = normal;
  }
  return done_[key];
}

FormulaId Normalizer::Rewrite(FormulaId condition, bool wanted) {
  const Formula node = formulas_[condition];
  FormulaList parts = formulas_.CopyOperands(condition);
  if (node.op == Op::kConstant) {
    const bool holds = node.constant.known() && node.constant.is_true() == wanted;
    return holds ? Formulas::kTrue : Formulas::kFalse;
  }
  if (node.op == Op::kNot) return Normalize(parts[0], !wanted);
  if (node.op == Op::kDerived || node.op == kAxiom) return AxiomTest(condition, wanted);
  if (node.op == Op::kAnd || node.op == Op::kOr) {
    for (FormulaId& part : parts) part = Normalize(part, wanted);
    return formulas_.Make((node.op == Op::kAnd) == wanted ? Op::kAnd : Op::kOr, node.type, parts);
  }
  if (IsComparison(node.op)) {
    return Comparison(wanted ? node.op : Opposite(node.op), parts[0], parts[1]);
  }
  if (node.op == Op::kKnown) {
    const FormulaId known = WhetherKnown(model_, parts[0]);
    if (known != condition) return Normalize(known, wanted);
  }
  if (node.op == Op::kConditional) {
    // Each level of nesting would double the condition, so a large one stays a single test. In a
    // recursion none may, or a task could not tell what depends on what.
    const FormulaId if_true = Normalize(parts[0]);
    if (node.in_recursion || formulas_[if_true].tree_size <= kLargestCopiedCondition) {
      const auto branch = [&](bool taken) {
        const FormulaId chosen = Normalize(parts[0], taken);
        return formulas_.And(chosen, Normalize(parts[taken ? 1 : 2], wanted));
      };
      const FormulaId then = branch(true);
      return formulas_.Or(then, branch(false));
    }
  }
  // Anything else is a test of its own.
  return wanted ? condition : formulas_.Not(condition);
}

// Only the negation of an inner use is a test of its own: see compile/task/axioms.h.
FormulaId Normalizer::AxiomTest(FormulaId condition, bool wanted) {
  if (wanted && formulas_[condition].op == Op::kDerived && formulas_[condition].in_recursion) {
    return Normalize(formulas_.operands(condition)[0]);
  }
  undefined_.emplace_back(condition, wanted);
  return wanted ? condition : formulas_.Not(condition);
}

bool Normalizer::DefineNextAxiomTest() {
  if (undefined_.empty()) return false;
  const auto [condition, wanted] = undefined_.back();
  undefined_.pop_back();
  const FormulaId meaning = formulas_[condition].op == kAxiom
                                ? formulas_.AxiomOf(condition).definition
                                : formulas_.operands(condition)[0];
  const FormulaId definition = Normalize(meaning, wanted);
  model_.definitions.emplace(Normalize(condition, wanted), definition);
  return true;
}

FormulaId Normalizer::Comparison(Op op, FormulaId left, FormulaId right) {
  const FormulaId test = formulas_.Test(op, left, right);
  if (!ReadsOnlyTame(model_, test)) return test;
  if (IsOrdering(op)) {
    std::optional<LinearTest> linear = AsLinearTest(formulas_, test);
    if (!linear) return test;
    // Invariants give rise to tests such as `air - 1 >= air`, which only an unknown can sway.
    if (std::ranges::count(linear->surplus.terms, 0.0, &Term::weight) ==
        std::ssize(linear->surplus.terms)) {
      return linear->surplus.constant >= 0 ? WhetherKnown(model_, test) : Formulas::kFalse;
    }
    model_.linear_tests.emplace(test, *std::move(linear));
    return test;
  }
  // A counter nears a value from one side or the other, and heuristics must know which.
  const bool counts = std::ranges::any_of(formulas_.variables(test), [&](Var variable) {
    return model_.variables[variable].rises || model_.variables[variable].falls;
  });
  if (!counts || !IsNumber(formulas_[left].type)) return test;
  const bool equal = op == Op::kEqual;
  const FormulaId above = Comparison(equal ? Op::kGreaterEqual : Op::kGreater, left, right);
  const FormulaId below = Comparison(equal ? Op::kLessEqual : Op::kLess, left, right);
  return equal ? formulas_.And(above, below) : formulas_.Or(above, below);
}

}  // namespace surefoot::search
