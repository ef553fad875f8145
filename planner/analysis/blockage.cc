#include "planner/analysis/blockage.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace surefoot::search {
namespace {

class BlockageFinder {
 public:
  BlockageFinder(const Task& task, const Bounds& bounds, const Bounds& hoped,
                 std::span<const Var> external)
      : task_(task),
        model_(*task.model),
        bounds_(bounds),
        hoped_(hoped),
        external_(external),
        in_chain_(task.fact_count()) {}

  Blockage Find() && {
    for (RuleId rule = task_.goal_rule(); rule != kNone;) {
      const Fact fact = Blame(rule);
      const OperatorId op = rule == task_.goal_rule() ? kNone : task_.owners[rule];
      found_.chain.push_back({op, fact});
      if (in_chain_[fact]) return Conclude(v1::OBSTACLE_KIND_CYCLE);
      in_chain_[fact] = true;
      if (found_.invariant = InvariantBehind(op, fact); found_.invariant != kNone) {
        return Conclude(v1::OBSTACLE_KIND_INVARIANT);
      }
      rule = Waits(fact) ? kNone : NearestWay(fact);
    }
    const Fact last = found_.chain.back().fact;
    // An alternative that falls short is not to blame while another only waits.
    if (HasAlternatives(last) && Waits(last)) return Conclude(v1::OBSTACLE_KIND_NOT_ESTABLISHED);
    if (FindBound(last)) return Conclude(v1::OBSTACLE_KIND_BOUND);
    BlameAnAssignedValue(last);
    return Conclude(v1::OBSTACLE_KIND_NOT_ESTABLISHED);
  }

 private:
  Blockage Conclude(v1::ObstacleKind kind) {
    found_.kind = kind;
    return std::move(found_);
  }

  int InvariantBehind(OperatorId op, Fact fact) const {
    if (op == kNone) return kNone;
    const auto found = model_.guards.find({task_.calls[op], task_.conditions[fact]});
    return found == model_.guards.end() ? kNone : found->second;
  }

  bool HasAlternatives(Fact fact) const { return task_.IsDisjunction(fact) || task_.IsAxiom(fact); }

  // The fact itself; or, if it has alternatives, the tests in them that keep it from holding. If an
  // external change would let it hold, only those of the alternatives that then could.
  std::vector<Fact> BlockedTests(Fact whole) const {
    std::vector<Fact> tests;
    absl::flat_hash_set<Fact> seen;
    for (std::vector<Fact> pending = {whole}; !pending.empty();) {
      const Fact fact = pending.back();
      pending.pop_back();
      if (!seen.insert(fact).second) continue;
      if (!HasAlternatives(fact)) {
        tests.push_back(fact);
        continue;
      }
      const auto first = std::ssize(pending);
      for (const Achiever& way : task_.achievers[fact]) {
        if (hoped_.may_hold[fact] && !hoped_.may_fire[way.rule]) continue;
        for (Fact part : task_.preconditions[way.rule]) {
          if (!bounds_.may_hold[part]) pending.push_back(part);
        }
      }
      std::reverse(pending.begin() + first, pending.end());
    }
    return tests;
  }

  // Whether an external variable that the fact itself reads may make it true.
  bool Waits(Fact fact) const {
    if (!hoped_.may_hold[fact] || bounds_.may_hold[fact]) return false;
    return std::ranges::any_of(BlockedTests(fact), [&](Fact test) {
      return std::ranges::any_of(model_.formulas.variables(task_.conditions[test]), [&](Var read) {
        return std::ranges::binary_search(external_, read);
      });
    });
  }

  // Whether a precondition is false whatever happens, as `not known(x)` is once `x` is known. Such
  // a rule is no way to anything, and its precondition has no words left.
  bool IsSpent(RuleId rule) const {
    return std::ranges::any_of(task_.preconditions[rule], [&](Fact fact) {
      return task_.conditions[fact] == Formulas::kFalse &&
             InvariantBehind(task_.owners[rule], fact) == kNone;
    });
  }

  // The precondition that best explains why the rule cannot fire: one that nothing could
  // establish, or else any that does not lead round in a circle.
  Fact Blame(RuleId rule) const {
    const OperatorId op = rule == task_.goal_rule() ? kNone : task_.owners[rule];
    return std::ranges::min(task_.preconditions[rule], {}, [&](Fact fact) {
      return std::tuple(bounds_.may_hold[fact], hoped_.may_hold[fact],
                        InvariantBehind(op, fact) != kNone, !task_.achievers[fact].empty(),
                        in_chain_[fact]);
    });
  }

  // Adds the operators' rules that lead to the fact, or to a part of it if it has alternatives.
  void CollectWays(Fact fact, std::vector<RuleId>& ways) const {
    for (const Fact test : BlockedTests(fact)) {
      for (const Achiever& way : task_.achievers[test]) {
        if (hoped_.may_hold[test] && !hoped_.may_fire[way.rule]) continue;
        if (!IsSpent(way.rule)) ways.push_back(way.rule);
      }
    }
  }

  // The way to the fact that comes nearest to firing; or kNone if the fault lies with the fact.
  RuleId NearestWay(Fact fact) const {
    std::vector<RuleId> ways;
    CollectWays(fact, ways);
    // A way that fires, and still falls short, has met a bound.
    const bool some_fire =
        std::ranges::any_of(ways, [&](RuleId way) { return bounds_.may_fire[way]; });
    if (ways.empty() || some_fire) return kNone;
    return std::ranges::min(ways, {}, [&](RuleId way) {
      bool circular = false;
      int hopeless = 0;
      int blocked = 0;
      for (Fact need : task_.preconditions[way]) {
        if (bounds_.may_hold[need]) continue;
        circular |= in_chain_[need];
        hopeless += task_.achievers[need].empty() ? 1 : 0;
        ++blocked;
      }
      return std::tuple(circular, hopeless, blocked);
    });
  }

  // Adds a link for a way that fires but never assigns what is needed, as with `live = approved`.
  void BlameAnAssignedValue(Fact fact) {
    const FormulaId condition = task_.conditions[fact];
    std::vector<RuleId> ways;
    CollectWays(fact, ways);
    Ranges ranges = bounds_.ranges;
    for (RuleId way : ways) {
      if (!bounds_.may_fire[way]) continue;
      const std::span<const WriteId> writes = task_.register_writes[way];
      bool copies = false;
      for (WriteId id : writes) {
        const auto& [variable, value, increment] = model_.writes[id];
        ranges[variable] = RangeOf(model_.formulas, value, bounds_.ranges);
        copies |= !increment && !model_.formulas.IsConstant(value) &&
                  std::ranges::binary_search(model_.formulas.variables(condition), variable);
      }
      if (copies && !RangeOf(model_.formulas, condition, ranges).Contains(1)) {
        return found_.chain.push_back({task_.owners[way], fact, writes});
      }
      for (WriteId id : writes) {
        ranges[model_.writes[id].variable] = bounds_.ranges[model_.writes[id].variable];
      }
    }
  }

  // The bounds know only the task, which leaves out writes that cannot help. A range that is
  // shown to people must hold what those assign too.
  Range WholeRange(Var variable, FormulaId condition) const {
    Range range = bounds_.ranges[variable];
    for (WriteId write : model_.writes_to[variable]) {
      const Formula& value = model_.formulas[model_.writes[write].value];
      if (value.op == Op::kConstant && !model_.Helps(write, condition)) {
        range = range.Join(Range::Of(value.constant));
      }
    }
    return range;
  }

  // Whether steps count with the variable, though none of the tests is the better for it, as with
  // `a` in `a + b > a`. The task then lacks those steps, and its range says nothing.
  bool CountsInVain(Var variable, std::span<const Fact> tests) const {
    const ModelVariable& place = model_.variables[variable];
    return (place.rises || place.falls) && std::ranges::all_of(tests, [&](Fact test) {
             const LinearTest* const linear = task_.linear[test];
             return linear != nullptr && linear->surplus.WeightOf(variable) == 0;
           });
  }

  // Looks for a number that changes, and would satisfy the fact if only it went further.
  bool FindBound(Fact fact) {
    const FormulaId condition = task_.conditions[fact];
    Ranges ranges = bounds_.ranges;
    const auto possible = [&] { return RangeOf(model_.formulas, condition, ranges).Contains(1); };
    if (possible()) return false;
    const std::vector<Fact> tests = BlockedTests(fact);
    for (Var variable : model_.formulas.variables(condition)) {
      if (!IsNumber(model_.variables[variable].type) || model_.writes_to[variable].empty() ||
          CountsInVain(variable, tests)) {
        continue;
      }
      const Range range = ranges[variable] = WholeRange(variable, condition);
      const bool to_blame = !range.empty() && !possible();
      for (const bool upward : {true, false}) {
        ranges[variable] = upward ? Range{range.low, kInfinity} : Range{-kInfinity, range.high};
        if (!to_blame || !possible()) continue;
        found_.variable = variable;
        found_.range = upward ? Range{-kInfinity, range.high} : Range{range.low, kInfinity};
        return true;
      }
      ranges[variable] = bounds_.ranges[variable];
    }
    return false;
  }

  const Task& task_;
  const Model& model_;
  const Bounds& bounds_;
  const Bounds& hoped_;
  const std::span<const Var> external_;
  std::vector<bool> in_chain_;
  Blockage found_;
};

}  // namespace

Blockage FindBlockage(const Task& task, const Bounds& bounds, const Bounds& hoped,
                      std::span<const Var> external) {
  return BlockageFinder(task, bounds, hoped, external).Find();
}

void CompleteRanges(const Task& task, const Valuation& values, Bounds& bounds) {
  const Model& model = *task.model;
  for (Var variable(0); variable < std::ssize(model.variables); ++variable) {
    if (task.registers[variable].word != kNone) continue;
    Range& range = bounds.ranges[variable];
    range = Range::Of(values[variable]);
    for (WriteId write : model.writes_to[variable]) {
      const Formula& value = model.formulas[model.writes[write].value];
      range = range.Join(value.op == Op::kConstant ? Range::Of(value.constant)
                                                   : Range{-kInfinity, kInfinity});
    }
  }
}

}  // namespace surefoot::search
