#include "planner/compile/flat/flatten.h"

#include <algorithm>
#include <utility>

#include "planner/compile/flat/folder.h"
#include "planner/compile/flat/movers.h"

namespace surefoot::search {
namespace {

// An operator that depends on the places of more movers than this is not split into variants.
constexpr size_t kMostSplitMovers = 2;
constexpr size_t kMostVariants = 4096;
constexpr int64_t kWorkPerVariant = 100;

// The model's variables that the task both tracks and changes, in ascending order.
std::vector<Var> ChangingVariables(const Task& task) {
  std::vector<Var> changing;
  for (CallId call : task.calls) {
    for (Var variable : task.model->assigns[call]) {
      if (task.Tracks(variable)) changing.push_back(variable);
    }
  }
  SortUnique(changing);
  return changing;
}

std::vector<Affine> MeaningsOf(const std::vector<Var>& changing, const Valuation& values) {
  std::vector<Affine> meanings;
  meanings.reserve(values.size());
  for (Scalar value : values) meanings.push_back({ToDouble(value)});
  for (Quantity id(0); id < std::ssize(changing); ++id) meanings[changing[id]] = Affine::Of(id);
  return meanings;
}

// Whether a double may come to have a value that is not binary.
bool HasDecimals(const Formulas& formulas, const Valuation& values) {
  const auto is_decimal = [](Scalar value) {
    return value.is(Type::kDouble) && !IsBinary(value.as_number());
  };
  for (FormulaId id(0); id < formulas.size(); ++id) {
    const Formula& node = formulas[id];
    if (node.op == Op::kDivide || node.op == Op::kSqrt || is_decimal(node.constant)) return true;
  }
  return std::ranges::any_of(values, is_decimal);
}

bool ReadsAxioms(const Task& task) {
  const Model& model = *task.model;
  const auto reads_axioms = [&](FormulaId id) { return model.formulas[id].reads_axioms; };
  const auto computes_from_axioms = [&](CallId call) {
    return reads_axioms(model.costs[call]) ||
           std::ranges::any_of(model.effects[call], [&](const Effect& effect) {
             const Write& write = model.writes[effect.write];
             return task.Tracks(write.variable) && reads_axioms(write.value);
           });
  };
  return model.formulas.has_axioms() && (std::ranges::any_of(task.conditions, reads_axioms) ||
                                         std::ranges::any_of(task.calls, computes_from_axioms));
}

class Flattener {
 public:
  Flattener(const Task& task, const Valuation& values)
      : task_(task),
        model_(*task.model),
        formulas_(model_.formulas),
        changing_(ChangingVariables(task)),
        movers_(FindMovers(task, values)),
        flat_{Quantities(std::ssize(changing_))},
        folder_(model_, MeaningsOf(changing_, values), flat_.quantities),
        quantity_of_(values.size()) {
    for (Var variable : changing_) AddVariable(variable, values[variable]);
    for (Var variable : movers_.variables) AddMover(variable);
    MarkDecimals(values);
  }

  std::optional<FlatTask> Flatten(Budget& budget) && {
    for (OperatorId op(0); op < task_.operator_count(); ++op) {
      flat_.first_variants.emplace_back(flat_.operators.size());
      AddVariants(op, MoversToSplit(op), {});
      if (!budget.Spend(std::exchange(work_, 0) + folder_.TakeWork()) ||
          !budget.Fits(2 * flat_.operators.size() * sizeof(FlatOperator))) {
        return std::nullopt;
      }
    }
    flat_.first_variants.emplace_back(flat_.operators.size());
    folder_.Assume({});
    for (Fact fact : task_.preconditions[task_.goal_rule()]) {
      if (!folder_.Require(task_.conditions[fact], flat_.goal.conditions)) return std::nullopt;
    }
    const Conjunction conditions = flat_.goal.conditions;
    Finish(flat_.goal);
    flat_.goal.conditions = conditions;
    return std::move(flat_);
  }

 private:
  void AddVariable(Var variable, Scalar value) {
    const auto is_constant = [&](WriteId write) {
      return formulas_.IsConstant(model_.writes[write].value);
    };
    quantity_of_[variable] = Quantity(flat_.variables.size());
    flat_.variables.push_back(
        {.discrete = !IsNumber(model_.variables[variable].type) ||
                     std::ranges::all_of(model_.writes_to[variable], is_constant)});
    flat_.start.push_back(ToDouble(value));
  }

  void MarkDecimals(const Valuation& values) {
    const auto is_double = [&](Var var) { return model_.variables[var].type == Type::kDouble; };
    if (std::ranges::none_of(changing_, is_double) || !HasDecimals(formulas_, values)) return;
    for (Var variable : changing_) {
      if (is_double(variable)) flat_.quantities.MarkDecimal(quantity_of_[variable]);
    }
  }

  void AddMover(Var variable) {
    Mover mover = {quantity_of_[variable], {flat_.start[quantity_of_[variable]]}};
    FormulaList destinations;
    for (WriteId write : model_.writes_to[variable]) {
      CollectDestinations(formulas_, model_.writes[write].value, destinations);
    }
    for (FormulaId place : destinations)
      mover.places.push_back(formulas_[place].constant.as_number());
    SortUnique(mover.places);
    flat_.variables[mover.variable] = {.discrete = true, .mover = MoverId(flat_.movers.size())};
    flat_.movers.push_back(std::move(mover));
  }

  MoverId MoverOf(Var variable) const {
    return quantity_of_[variable] == kNone ? MoverId() : flat_.MoverOf(quantity_of_[variable]);
  }

  // Adds to `tests` those in the formula that compare the variable, until there are two.
  void CollectTests(FormulaId formula, Var variable, FormulaList& tests) const {
    if (tests.size() > 1 || !std::ranges::binary_search(formulas_.variables(formula), variable)) {
      return;
    }
    const std::span<const FormulaId> operands = formulas_.operands(formula);
    if (std::ranges::count(operands, model_.variables[variable].formula) == 0) {
      for (FormulaId operand : operands) CollectTests(operand, variable, tests);
    } else if (std::ranges::count(tests, formula) == 0) {
      tests.push_back(formula);
    }
  }

  // Whether the call tells several of the variable's values apart, as `price[at]` does.
  bool DependsOnPlace(CallId call, Var variable) const {
    FormulaList tests;
    for (FormulaId condition : model_.preconditions[call]) CollectTests(condition, variable, tests);
    for (const Effect& effect : model_.effects[call]) {
      CollectTests(effect.condition, variable, tests);
      CollectTests(model_.writes[effect.write].value, variable, tests);
    }
    return tests.size() > 1;
  }

  // A move is split only on its own mover, or two movers could each wait for the other.
  std::vector<Var> MoversToSplit(OperatorId op) const {
    if (movers_.moved_by[op] != kNone) return {movers_.moved_by[op]};
    const CallId call = task_.calls[op];
    std::vector<Var> split;
    size_t variants = 1;
    for (Var variable : model_.reads[call]) {
      if (MoverOf(variable) == kNone || !DependsOnPlace(call, variable)) continue;
      split.push_back(variable);
      variants *= PlacesFor(call, variable).size();
      if (split.size() > kMostSplitMovers || variants > kMostVariants) return {};
    }
    return split;
  }

  // The one place that a precondition names, or else all.
  std::span<const double> PlacesFor(CallId call, Var variable) const {
    const std::vector<double>& places = flat_.movers[MoverOf(variable)].places;
    const FormulaId only = RequiredValue(model_, call, variable);
    if (only == kNone) return places;
    return std::ranges::equal_range(places, formulas_[only].constant.as_number());
  }

  // Adds a variant for each way to extend `assumed` to all of `split`.
  void AddVariants(OperatorId op, const std::vector<Var>& split, Folder::Assumptions assumed) {
    if (assumed.size() == split.size()) return AddVariant(op, assumed);
    const Var variable = split[assumed.size()];
    assumed.emplace_back(variable, 0);
    for (const double place : PlacesFor(task_.calls[op], variable)) {
      assumed.back().second = place;
      AddVariants(op, split, assumed);
    }
  }

  void AddVariant(OperatorId op, const Folder::Assumptions& assumed) {
    const CallId call = task_.calls[op];
    FlatOperator variant = {.action = model_.calls[call].action, .source = op};
    folder_.Assume(assumed);
    for (FormulaId condition : model_.preconditions[call]) {
      if (!folder_.Require(condition, variant.conditions)) return;
    }
    for (const auto& [variable, place] : assumed) {
      variant.positions.push_back({quantity_of_[variable], place});
    }
    for (const Effect& effect : model_.effects[call]) AddEffect(effect, variant);
    Affine cost = folder_.Fold(model_.costs[call]);
    variant.fixed_cost = std::exchange(cost.constant, 0);
    if (!cost.IsConstant()) variant.computed_cost = flat_.quantities.Intern(cost);
    if (const Var moved = movers_.moved_by[op]; moved != kNone) {
      variant.destination =
          std::ranges::find(variant.effects, quantity_of_[moved], &SimpleEffect::variable)->amount;
      if (variant.destination != variant.positions[0].place) variant.moves = MoverOf(moved);
    }
    Finish(variant);
    flat_.operators.push_back(std::move(variant));
    work_ += kWorkPerVariant;
  }

  void AddEffect(const Effect& effect, FlatOperator& op) {
    const Write& write = model_.writes[effect.write];
    const Quantity variable = quantity_of_[write.variable];
    Conjunction conditions;
    if (variable == kNone || !folder_.Require(effect.condition, conditions)) return;
    SimpleEffect simple = {variable};
    if (conditions.empty() && ReadAsSimple(write.value, simple)) {
      if (!simple.relative || simple.amount != 0 || simple.low > -HUGE_VAL ||
          simple.high < HUGE_VAL) {
        op.effects.push_back(simple);
      }
      return;
    }
    const Affine value = folder_.Fold(write.value);
    Affine change = value;
    change.Add(Affine::Of(variable), -1);
    op.computed_effects.push_back({variable, flat_.quantities.Intern(value),
                                   flat_.quantities.Intern(change), std::move(conditions)});
  }

  // Whether `effect` can stand for `variable = value`. If so, it is filled in.
  bool ReadAsSimple(FormulaId value, SimpleEffect& effect) {
    const Op op = formulas_[value].op;
    const std::span<const FormulaId> operands = formulas_.operands(value);
    if ((op == Op::kMin || op == Op::kMax) && operands.size() == 2) {
      const int side = folder_.Fold(operands[0]).IsConstant() ? 0 : 1;
      const Affine limit = folder_.Fold(operands[side]);
      if (!limit.IsConstant() || !ReadAsSimple(operands[1 - side], effect)) return false;
      if (op == Op::kMin) {
        effect.high = std::min(effect.high, limit.constant);
      } else {
        effect.low = std::max(effect.low, limit.constant);
        effect.high = std::max(effect.high, limit.constant);
      }
      return true;
    }
    const Affine sum = folder_.Fold(value);
    effect.relative = !sum.IsConstant();
    effect.is_decimal = effect.relative && flat_.quantities.IsDecimal(effect.variable);
    effect.amount = sum.constant;
    return sum.IsConstant() || sum.addends == Affine::Of(effect.variable).addends;
  }

  // Turns conditions that name one place into positions, and counts the operator's work.
  void Finish(FlatOperator& op) const {
    const auto names_a_place = [&](const Condition& condition) {
      return flat_.MoverOf(condition.quantity) != kNone && condition.low == condition.high;
    };
    for (const Condition& condition : op.conditions) {
      if (names_a_place(condition)) op.positions.push_back({condition.quantity, condition.low});
    }
    op.conditions.erase(std::remove_if(op.conditions.begin(), op.conditions.end(), names_a_place),
                        op.conditions.end());

    const Quantities& quantities = flat_.quantities;
    int64_t work = std::ssize(op.effects) / 2;
    for (const Condition& condition : op.conditions) work += quantities.Work(condition.quantity);
    for (const ComputedEffect& effect : op.computed_effects) {
      work += 1 + std::ssize(effect.conditions) + quantities.Work(effect.value);
    }
    if (op.computed_cost != kNone) work += quantities.Work(op.computed_cost);
    op.work = static_cast<int>(std::min<int64_t>(work, INT32_MAX));
  }

  const Task& task_;
  const Model& model_;
  const Formulas& formulas_;
  const std::vector<Var> changing_;  // By quantity.
  const Movers movers_;
  FlatTask flat_;
  Folder folder_;
  std::vector<Quantity> quantity_of_;  // By the model's variable. kNone for a constant.
  int64_t work_ = 0;
};

}  // namespace

std::optional<FlatTask> Flatten(const Task& task, const Valuation& values, Budget& budget) {
  if (ReadsAxioms(task)) return std::nullopt;
  return Flattener(task, values).Flatten(budget);
}

}  // namespace surefoot::search
