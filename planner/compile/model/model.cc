#include "planner/compile/model/model.h"

#include <algorithm>
#include <string_view>

namespace surefoot::search {
namespace {

bool HasJustSoManyEntries(const State& state, absl::flat_hash_map<VariableId, size_t> counts) {
  state.ForEachEntry([&](Slot slot, const Value& value) {
    const auto count = counts.find(slot.variable());
    if (count != counts.end() && value != Value::Bool(false)) --count->second;
  });
  return std::ranges::all_of(counts, [](const auto& count) { return count.second == 0; });
}

}  // namespace

ValueKind KindOfValue(const Value& value) {
  if (!value.known()) return ValueKind::kUnknown;
  return IsNumber(value.type()) && !IsModerate(value.as_number()) ? ValueKind::kHuge
                                                                  : ValueKind::kOrdinary;
}

bool Model::Read(const State& state, Valuation& values) const {
  for (const auto& [slot, value] : static_slots) {
    if (state.Get(slot) != value) return false;
  }
  if (!sparse_statics.empty() && !HasJustSoManyEntries(state, sparse_statics)) return false;
  // Strings that the model never names can still be compared with each other.
  absl::flat_hash_map<std::string_view, size_t> strangers;
  const auto string_id = [&](const std::string& text) -> int64_t {
    if (const auto found = string_ids.find(text); found != string_ids.end()) return found->second;
    return strings.size() + strangers.try_emplace(text, strangers.size()).first->second;
  };
  values.resize(variables.size());
  Scalar* next = values.data();
  for (const ModelVariable& variable : variables) {
    const Value& value = state.Get(variable.slot);
    if (variable.type == Type::kBool && variable.start == ValueKind::kOrdinary && value.known()) {
      *next++ = Scalar::Bool(value.as_bool());
      continue;
    }
    if (KindOfValue(value) != variable.start) return false;
    *next++ = ToScalar(value, string_id);
  }
  return std::ranges::all_of(invariants_at_start, [&](const std::pair<FormulaId, bool>& assumed) {
    return Holds({&assumed.first, 1}, values) == assumed.second;
  });
}

bool Model::Holds(std::span<const FormulaId> conditions, const Valuation& values) const {
  return std::ranges::all_of(conditions, [&](FormulaId condition) {
    return formulas.Evaluate(condition, [&](Var variable) { return values[variable]; }).is_true();
  });
}

void Model::Apply(CallId call, Valuation& values) const {
  absl::InlinedVector<std::pair<Var, Scalar>, 8> changes;
  for (const Effect& effect : effects[call]) {
    if (!Holds({&effect.condition, 1}, values)) continue;
    const Write& write = writes[effect.write];
    changes.emplace_back(write.variable,
                         formulas.Evaluate(write.value, [&](Var var) { return values[var]; }));
  }
  for (const auto& [variable, value] : changes) values[variable] = value;
}

std::span<const Effect> Model::EffectsAround(CallId call, Var variable) const {
  if (effects[call].size() <= kMostUnsortedEffects) return effects[call];
  const auto target = [&](const Effect& effect) { return writes[effect.write].variable; };
  const auto found = std::ranges::equal_range(effects[call], variable, {}, target);
  return {found.begin(), found.end()};
}

FormulaId Model::OnlyValueFor(FormulaId test) const {
  if (formulas[test].op != Op::kEqual) return kNone;
  const std::span<const FormulaId> sides = formulas.operands(test);
  const int side = formulas.IsConstant(sides[0]) ? 1 : 0;
  const Formula& subject = formulas[sides[side]];
  const Formula& value = formulas[sides[1 - side]];
  // Doubles can be equal and yet differ, as 0 and -0 do.
  if (subject.op != Op::kVariable || value.op != Op::kConstant || !value.constant.known() ||
      subject.type != value.type || value.type == Type::kDouble) {
    return kNone;
  }
  const ModelVariable& variable = variables[subject.variable];
  return variable.rises || variable.falls ? kNone : sides[1 - side];
}

std::optional<bool> Model::TruthAfter(WriteId write, FormulaId test) const {
  const Write& change = writes[write];
  if (test == variables[change.variable].known) return !Forgets(write);
  if (!formulas.IsConstant(change.value) || formulas.variables(test).size() != 1) {
    return std::nullopt;
  }
  if (const FormulaId only = OnlyValueFor(test); only != kNone) return only == change.value;
  const Scalar value = formulas[change.value].constant;
  return formulas.Evaluate(test, [value](Var) { return value; }).is_true();
}

bool Model::Helps(WriteId write, FormulaId test) const {
  const Write& change = writes[write];
  const ModelVariable& variable = variables[change.variable];
  if (change.increment && test == variable.known) return false;
  const bool may_hold_after = TruthAfter(write, test).value_or(true);
  if (!variable.rises && !variable.falls) return may_hold_after;
  // A constant that fails the test may still be a better place to count from.
  const LinearTest* linear = AsLinear(test);
  if (linear == nullptr) return true;
  const double weight = linear->surplus.WeightOf(change.variable);
  if (change.increment) return weight * *change.increment > 0;
  return may_hold_after || (weight > 0 ? variable.rises : variable.falls);
}

bool Model::Hinders(WriteId write, FormulaId test) const {
  const Write& change = writes[write];
  const ModelVariable& variable = variables[change.variable];
  if (test == variable.known) return Forgets(write);
  if (const LinearTest* linear = change.increment ? AsLinear(test) : nullptr) {
    return linear->surplus.WeightOf(change.variable) * *change.increment < 0;
  }
  return !TruthAfter(write, test).value_or(false);
}

Value Model::ToValue(Type type, Scalar scalar) const {
  return type == Type::kString && scalar.known() ? Value::String(strings[scalar.as_int()])
                                                 : scalar.ToValue();
}

}  // namespace surefoot::search
