#include "planner/semantics/rounding.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "planner/expressions/decimal.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

// What one operation in binary can be out by, as a share of its operands.
constexpr double kOneRounding = 0x1p-51;
// An agent that keeps a running total gathers the errors of many operations. The cap keeps large
// values apart from their neighbours.
constexpr double kManyRoundings = 1e-9;
constexpr double kMostGathered = 1e-7;

bool IsDouble(const Value& value) { return value.known() && value.type() == Type::kDouble; }

// Whether the two differ in a way that rounding could account for. Whole numbers are not rounded.
bool MayBeRounded(const Value& measured, const Value& expected) {
  return IsDouble(measured) && IsDouble(expected) && measured != expected &&
         !(decimal::IsWhole(measured.as_double()) && decimal::IsWhole(expected.as_double()));
}

void RoundTo(const Value& expected, double operand_size, Value& measured) {
  const double size = std::max(operand_size, std::abs(expected.as_double()));
  const double tolerance =
      std::max(kOneRounding * size, std::min(kManyRoundings * size, kMostGathered));
  if (std::abs(measured.as_double() - expected.as_double()) <= tolerance) measured = expected;
}

double SizeOfValue(const Expression& node, const Evaluator& evaluator) {
  const Scalar value = evaluator.Evaluate(node);
  return value.known() && IsNumber(node.type) ? std::abs(value.as_number()) : 0;
}

// The size against which the node's rounding errors are to be judged. It is larger than the node's
// value where terms cancel.
double OperandSize(const Expression& node, const State& state, Arguments& bound) {
  const auto value_size = [&](const Expression& part) {
    return SizeOfValue(part, Evaluator(state, bound));
  };
  const double own = value_size(node);
  if (node.type != Type::kDouble || node.op == Op::kVariable) return own;
  if (node.op == Op::kDerived) {
    std::optional<DerivedEntry> entry = Evaluator(state, bound).EntryOf(node);
    if (!entry || !node.fact->inline_work) return own;
    return OperandSize(node.fact->value, state, entry->arguments);
  }
  const auto operand = [&](size_t index) {
    return OperandSize(node.operands[index], state, bound);
  };
  if (node.op == Op::kSum) {
    double size = own;
    state.world().ForEachTuple(std::span(&node.index, 1), bound, [&] {
      size = std::max(size, operand(0));
      return true;
    });
    return size;
  }
  if (node.op == Op::kMultiply) return operand(0) * operand(1);
  if (node.op == Op::kDivide) {
    const double divisor = value_size(node.operands[1]);
    return divisor == 0 ? 0 : operand(0) / divisor;
  }
  // The other operators hand on one operand, and the rest of theirs do not count.
  const bool combines = node.op == Op::kAdd || node.op == Op::kSubtract || node.op == Op::kModulo;
  double size = own;
  for (const Expression& part : node.operands) {
    if (!combines && value_size(part) != own) continue;
    size = std::max(size, OperandSize(part, state, bound));
  }
  return size;
}

using OperandSizes = absl::flat_hash_map<Slot, double>;

OperandSizes OperandSizesOf(const Call& call, const State& state) {
  OperandSizes sizes;
  for (const Assignment& assignment : state.world().role().actions[call.action].postcondition) {
    if (assignment.target.type != Type::kDouble) continue;
    Arguments bound = call.arguments;
    state.world().ForEachTuple(assignment.for_each, bound, [&] {
      const Evaluator evaluator(state, bound);
      const bool made =
          !assignment.condition || evaluator.Evaluate(*assignment.condition).is_true();
      if (const std::optional<Slot> slot = evaluator.SlotOf(assignment.target); slot && made) {
        double& size = sizes[*slot];
        size = std::max(size, OperandSize(assignment.value, state, bound));
      }
      return true;
    });
  }
  return sizes;
}

}  // namespace

void RoundToPrediction(const Call& call, const State& before, const Changes& predicted,
                       Changes& report) {
  std::optional<OperandSizes> sizes;
  for (auto& [slot, measured] : report) {
    if (!IsDouble(measured)) continue;
    const Value& old = before.Get(slot);
    // However small the step's effect, a value that has not moved does not show it.
    if (measured == old) continue;
    const auto* const change = std::ranges::lower_bound(predicted, slot, {}, &Change::slot);
    const Value& expected = change != predicted.end() && change->slot == slot ? change->value : old;
    if (!MayBeRounded(measured, expected)) continue;
    if (!sizes) sizes = OperandSizesOf(call, before);
    RoundTo(expected, (*sizes)[slot], measured);
  }
}

void RoundToState(const State& state, Changes& report) {
  for (auto& [slot, measured] : report) {
    if (!IsDouble(measured)) continue;
    const Value& stored = state.Get(slot);
    if (MayBeRounded(measured, stored)) RoundTo(stored, 0, measured);
  }
}

}  // namespace surefoot
