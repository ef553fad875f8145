#include "planner/compile/model/guards.h"

#include <algorithm>
#include <utility>

#include "planner/semantics/evaluate.h"

namespace surefoot::search {

bool GuardWriter::GroundInvariants(const World& world, absl::FunctionRef<bool()> keep_going) {
  std::vector<int> invariants;
  ActionId last = kNone;
  for (const Call& call : model_.calls) {
    if (std::exchange(last, call.action) == call.action) continue;
    const std::vector<int>& more = world.role().actions[call.action].invariants;
    invariants.insert(invariants.end(), more.begin(), more.end());
  }
  SortUnique(invariants);
  Arguments bound;
  for (int invariant : invariants) {
    const Expression& whole = world.role().invariants[invariant];
    if (!Ground(world, whole, bound, Formulas::kFalse, keep_going)) return false;
  }
  readers_ = model_.invariant_reads.Inverted<int>(std::ssize(model_.variables));
  return true;
}

bool GuardWriter::Ground(const World& world, const Expression& node, Arguments& bound,
                         FormulaId exempt, absl::FunctionRef<bool()> keep_going) {
  const auto ground = [&](const Expression& operand) {
    return Ground(world, operand, bound, exempt, keep_going);
  };
  if (node.op == Op::kAnd) return std::ranges::all_of(node.operands, ground);
  if (node.op == Op::kAll) {
    return world.ForEachTuple(std::span(&node.index, 1), bound,
                              [&] { return ground(node.operands[0]); });
  }
  Part part = {.exempt = exempt};
  if (IsOrdering(node.op)) {
    const auto [left, right] = instantiator_.SidesOf(node, bound);
    part.condition = formulas_.Test(node.op, left, right);
    part.smaller = IsUpperBound(node.op) ? left : right;
    part.larger = IsUpperBound(node.op) ? right : left;
  } else {
    part.condition = instantiator_.Instantiate(node, bound);
  }
  const auto is_unguarded = [&](Var variable) {
    return instantiator_.IsUnguarded(model_.variables[variable].slot.variable());
  };
  if (start_ != nullptr && exempt == Formulas::kFalse &&
      std::ranges::none_of(formulas_.variables(part.condition), is_unguarded)) {
    part.upheld = Evaluate(node, *start_, bound).is_true();
    model_.invariants_at_start.emplace_back(part.condition, part.upheld);
  }
  parts_.push_back(part);
  model_.ground_invariants.push_back({&node, bound});
  model_.invariant_reads.Append(instantiator_.TakeReads());
  // `all(p if c)` is held as `!c || p`. For an object that stays chosen, `p` is an invariant too,
  // which adds nothing while the whole holds.
  if (node.op == Op::kOr && node.operands.size() == 2 && !bound.empty() && !part.upheld) {
    const FormulaId chosen = formulas_.Not(instantiator_.Instantiate(node.operands[0], bound));
    const FormulaId left_out = formulas_.Not(WhetherTrue(model_, chosen));
    exempt = formulas_.Or(exempt, left_out);
    if (!ground(node.operands[1])) return false;
    instantiator_.TakeReads();
  }
  return keep_going();
}

std::vector<std::pair<int, FormulaId>> GuardWriter::GuardsOf(CallId call) {
  if (parts_.empty()) return {};
  std::vector<int> affected;
  for (const Effect& effect : model_.effects[call]) {
    if (!effect.predicted) continue;
    const std::span<const int> readers = readers_[model_.writes[effect.write].variable];
    affected.insert(affected.end(), readers.begin(), readers.end());
  }
  if (affected.empty()) return {};
  SortUnique(affected);
  after_.clear();
  for (const Effect& effect : model_.effects[call]) {
    if (!effect.predicted) continue;
    const Write& write = model_.writes[effect.write];
    const FormulaId before = model_.variables[write.variable].formula;
    FormulaId& after = after_.try_emplace(before, before).first->second;
    after = formulas_.If(WhetherTrue(model_, effect.condition), write.value, after);
  }
  std::vector<std::pair<int, FormulaId>> guards;
  guards.reserve(affected.size());
  for (int invariant : affected) guards.emplace_back(invariant, Guard(parts_[invariant]));
  return guards;
}

FormulaId GuardWriter::Guard(const Part& part) {
  const FormulaId holds_after = After(part.condition);
  const FormulaId no_worse = part.smaller == kNone ? Formulas::kTrue : NoFurther(part);
  if (part.upheld) {
    const bool harmless =
        part.smaller != kNone && normalizer_.Normalize(no_worse) == Formulas::kTrue;
    return harmless ? Formulas::kTrue : holds_after;
  }
  const FormulaId unknown_before = formulas_.Not(WhetherKnown(model_, part.condition));
  const FormulaId false_before = formulas_.Not(part.condition);
  const FormulaId exempt = formulas_.Or(part.exempt, After(part.exempt));
  return formulas_.Make(
      Op::kOr, Type::kBool,
      {holds_after, unknown_before, formulas_.And(false_before, no_worse), exempt});
}

FormulaId GuardWriter::NoFurther(const Part& part) {
  const FormulaId smaller = After(part.smaller);
  const FormulaId larger = After(part.larger);
  if (larger == part.larger) return formulas_.Test(Op::kLessEqual, smaller, part.smaller);
  if (smaller == part.smaller) return formulas_.Test(Op::kGreaterEqual, larger, part.larger);
  return formulas_.Not(
      formulas_.Make(kFurther, Type::kBool, {part.smaller, part.larger, smaller, larger}));
}

// The formula's value after the call, in terms of the state before it.
FormulaId GuardWriter::After(FormulaId formula) {
  if (const auto found = after_.find(formula); found != after_.end()) return found->second;
  if (formulas_[formula].op == Op::kDerived) {
    const FormulaId use = UseAfter(formula);
    return after_[formula] = use;
  }
  FormulaList operands = formulas_.CopyOperands(formula);
  if (operands.empty()) return formula;
  for (FormulaId& operand : operands) operand = After(operand);
  const Formula node = formulas_[formula];
  return after_[formula] = formulas_.Make(node.op, node.type, operands);
}

// A call that changes what an axiom depends on gets its own copy of all those axioms.
FormulaId GuardWriter::UseAfter(FormulaId use) {
  const FormulaId axiom = formulas_.operands(use)[0];
  if (formulas_[use].in_recursion) return formulas_.InnerUse(AxiomAfter(axiom));
  const auto changes = [&](Var read) { return after_.contains(model_.variables[read].formula); };
  if (std::ranges::none_of(formulas_.variables(use), changes)) return use;
  const size_t waiting = undefined_.size();
  const FormulaId copy = AxiomAfter(axiom);
  while (undefined_.size() > waiting) {
    const auto [next, original] = undefined_.back();
    undefined_.pop_back();
    const FormulaId definition = After(formulas_.AxiomOf(original).definition);
    formulas_.Define(next, definition, WhetherKnown(model_, definition) != Formulas::kTrue);
  }
  return formulas_.OuterUse(copy);
}

FormulaId GuardWriter::AxiomAfter(FormulaId axiom) {
  const auto [place, is_new] = after_.try_emplace(axiom, kNone);
  if (is_new) {
    place->second = formulas_.AddAxiom(formulas_.AxiomOf(axiom).entry);
    undefined_.emplace_back(place->second, axiom);
  }
  return place->second;
}

}  // namespace surefoot::search
