#include "planner/compile/model/build_model.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/compile/model/guards.h"
#include "planner/compile/model/instantiator.h"
#include "planner/compile/model/normal_form.h"
#include "planner/compile/model/postcondition.h"
#include "planner/expressions/limits.h"

namespace surefoot::search {
namespace {

// Roughly, while building, for each unit of Formulas::weight.
constexpr size_t kBytesPerWeight = 8;

// What `write` adds to its variable, if that is a constant.
std::optional<double> IncrementOf(const Formulas& formulas, const Write& write) {
  const std::optional<Sum> sum = AsSum(formulas, write.value);
  if (!sum || sum->terms.size() != 1 || sum->WeightOf(write.variable) != 1) return std::nullopt;
  // Doubles that are added in several goes need not move the way that their sum says.
  const std::span<const FormulaId> operands = formulas.operands(write.value);
  const bool one_go = operands.size() <= 2 && std::ranges::all_of(operands, [&](FormulaId operand) {
                        return formulas.operands(operand).empty();
                      });
  if (formulas[write.value].type == Type::kDouble && !one_go) return std::nullopt;
  return sum->constant;
}

// Works in three passes, because what a condition simplifies to depends on every effect.
class ModelBuilder {
 public:
  ModelBuilder(const State& state, const RoleIndex* index, Model& model, Budget& budget)
      : world_(state.world()),
        assumed_start_(index != nullptr ? &state : nullptr),
        model_(model),
        formulas_(model.formulas),
        budget_(budget),
        instantiator_(state, index, model, [this] { return KeepGoing(); }),
        postconditions_(world_, instantiator_, model),
        normalizer_(model) {}

  absl::Status Build(std::span<const Goal> goals, bool with_invariants) {
    std::vector<FormulaId> conditions;
    for (const Goal& goal : goals) {
      Arguments bound;
      conditions.push_back(instantiator_.Instantiate(goal.condition, bound));
      model_.goal_reads.Append(instantiator_.TakeReads());
      if (!KeepGoing()) return Failure();
    }
    for (const Call& call : model_.calls) {
      Instantiate(call);
      if (!KeepGoing()) return Failure();
    }
    GuardWriter guards(instantiator_, normalizer_, model_, assumed_start_);
    if (with_invariants && !guards.GroundInvariants(world_, [&] { return KeepGoing(); })) {
      return Failure();
    }
    ClassifyWrites();
    for (CallId call(0); call < std::ssize(model_.calls); ++call) {
      Normalize(call, guards);
      if (!KeepGoing()) return Failure();
    }
    for (FormulaId condition : conditions) {
      model_.goals.Append(formulas_.Split(Op::kAnd, normalizer_.Normalize(condition)));
      if (!KeepGoing()) return Failure();
    }
    while (normalizer_.DefineNextAxiomTest()) {
      if (!KeepGoing()) return Failure();
    }
    instantiator_.Finish();
    model_.effects = std::move(normal_effects_);
    formulas_.Freeze();
    return absl::OkStatus();
  }

 private:
  int64_t Weight() const {
    return formulas_.weight() + 2LL * (model_.effects.item_count() + model_.reads.item_count() +
                                       model_.preconditions.item_count());
  }
  bool KeepGoing() {
    const int64_t weight = Weight();
    return budget_.Continue(30 + 4 * (weight - std::exchange(last_weight_, weight))) &&
           weight * kBytesPerWeight <= budget_.compiling_bytes() && !formulas_.overgrown() &&
           instantiator_.overworked_by() == nullptr;
  }
  absl::Status Failure() const {
    if (budget_.interrupted()) return absl::CancelledError("interrupted");
    if (const DerivedFact* fact = instantiator_.overworked_by()) {
      const std::string trouble =
          formulas_.overgrown() ? " repeats the facts that it reads too often"
                                : absl::StrCat(" takes over ", kMaxWrittenOutWork, " operations");
      return absl::ResourceExhaustedError(
          absl::StrCat("the task is too large to plan: writing out the derived fact ",
                       Quoted(fact->name), trouble));
    }
    if (formulas_.overgrown()) {
      return absl::ResourceExhaustedError(
          "the task is too large to plan: an expression nests computed keys, `in` or derived facts "
          "too deeply");
    }
    return absl::ResourceExhaustedError(
        absl::StrCat("the task is too large to plan: written out for all their objects, its ",
                     model_.calls.size(), " steps would take more than ",
                     budget_.compiling_bytes() >> 20, " MiB"));
  }

  void AddConjuncts(const Expression& condition, Arguments& bound) {
    if (condition.op != Op::kAnd)
      return list_.push_back(instantiator_.Instantiate(condition, bound));
    for (const Expression& operand : condition.operands) AddConjuncts(operand, bound);
  }

  void Instantiate(const Call& call) {
    const Action& action = world_.role().actions[call.action];
    Arguments bound = call.arguments;
    list_.clear();
    if (action.precondition) AddConjuncts(*action.precondition, bound);
    model_.costs.push_back(instantiator_.Instantiate(action.cost, bound));
    effects_.clear();
    assigned_.clear();
    for (const GroundAssignment& assignment : postconditions_.Ground(call, list_)) {
      const auto [entry, added] = model_.write_ids.try_emplace(
          {assignment.variable, assignment.value}, model_.writes.size());
      if (added) model_.writes.push_back({assignment.variable, assignment.value});
      effects_.push_back({entry->second, assignment.condition, assignment.predicted});
      assigned_.push_back(assignment.variable);
    }
    SortUnique(assigned_);
    written_preconditions_.Append(list_);
    model_.effects.Append(effects_);
    model_.assigns.Append(assigned_);
    model_.reads.Append(instantiator_.TakeReads());
  }

  void ClassifyWrites() {
    std::vector<std::pair<int, CallId>> writers;
    for (CallId call(0); call < model_.effects.size(); ++call) {
      for (const Effect& effect : model_.effects[call]) writers.emplace_back(effect.write, call);
    }
    model_.writers = Lists<CallId>::Grouped(std::ssize(model_.writes), writers);
    std::vector<std::pair<int, WriteId>> writes;
    for (WriteId write(0); write < std::ssize(model_.writes); ++write) {
      writes.emplace_back(model_.writes[write].variable, write);
    }
    model_.writes_to = Lists<WriteId>::Grouped(std::ssize(model_.variables), writes);
    for (Var variable(0); variable < std::ssize(model_.variables); ++variable) Classify(variable);
  }

  void Classify(Var id) {
    ModelVariable& variable = model_.variables[id];
    variable.tame = IsNumber(variable.type) && variable.start != ValueKind::kHuge &&
                    !instantiator_.MayBeForgotten(variable.slot.variable()) &&
                    std::ranges::all_of(model_.writes_to[id], [&](WriteId write) {
                      const Formula& value = formulas_[model_.writes[write].value];
                      return value.op == Op::kConstant
                                 ? IsModerate(value.constant.as_number())
                                 : IncrementOf(formulas_, model_.writes[write]).has_value();
                    });
    if (!variable.tame) return;
    for (WriteId write : model_.writes_to[id]) {
      const std::optional<double> increment = IncrementOf(formulas_, model_.writes[write]);
      model_.writes[write].increment = increment;
      variable.rises |= increment.value_or(0) > 0;
      variable.falls |= increment.value_or(0) < 0;
    }
  }

  void Require(FormulaId condition) {
    for (FormulaId part : formulas_.Split(Op::kAnd, normalizer_.Normalize(condition))) {
      list_.push_back(part);
    }
  }

  // A condition may turn out always to hold. Its effect then hides its rivals, which come just
  // before it, and a task would mix them up.
  void AddNormalEffect(const Effect& effect) {
    const auto target = [&](const Effect& one) { return model_.writes[one.write].variable; };
    while (effect.condition == Formulas::kTrue && !effects_.empty() &&
           target(effects_.back()) == target(effect)) {
      effects_.pop_back();
    }
    effects_.push_back(effect);
  }

  void Normalize(CallId call, GuardWriter& guards) {
    list_.clear();
    for (FormulaId condition : written_preconditions_[call]) Require(condition);
    const FormulaId cost = model_.costs[call];
    if (const Scalar fixed = formulas_[cost].constant; !fixed.known() || fixed.as_number() < 0) {
      const FormulaId zero = formulas_.Constant(Type::kInt, Scalar::Int(0));
      Require(formulas_.Test(Op::kGreaterEqual, cost, zero));
    }
    effects_.clear();
    for (const Effect& effect : model_.effects[call]) {
      const bool forgets = !effect.predicted && model_.Forgets(effect.write);
      const FormulaId known =
          forgets ? Formulas::kTrue : WhetherKnown(model_, model_.writes[effect.write].value);
      if (known != Formulas::kTrue) Require(formulas_.Or(known, formulas_.Not(effect.condition)));
      AddNormalEffect({effect.write, normalizer_.Normalize(effect.condition), effect.predicted});
    }
    std::vector<int> invariants;
    for (const auto& [invariant, guard] : guards.GuardsOf(call)) {
      const size_t first = list_.size();
      Require(guard);
      for (FormulaId part : std::span(list_).subspan(first)) {
        if (std::find(list_.data(), &list_[first], part) != &list_[first]) continue;
        model_.guards.try_emplace({call, part}, invariant);
      }
      invariants.push_back(invariant);
    }
    normal_effects_.Append(effects_);
    model_.preconditions.Append(list_);
    model_.invariants.Append(invariants);
    Footprint& footprint = model_.footprints.emplace_back();
    for (Var variable : model_.assigns[call]) footprint.assigned |= BitOf(variable);
    footprint.touched = footprint.assigned;
    model_.ForEachRead(call, [&](Var variable) { footprint.touched |= BitOf(variable); });
  }

  const World& world_;
  const State* assumed_start_;  // Null if nothing may be taken as static.
  Model& model_;
  Formulas& formulas_;
  Budget& budget_;
  Instantiator instantiator_;
  PostconditionGrounder postconditions_;
  Normalizer normalizer_;
  Lists<FormulaId> written_preconditions_;
  Lists<Effect> normal_effects_;
  int64_t last_weight_ = 0;
  // For the current call.
  std::vector<FormulaId> list_;
  std::vector<Effect> effects_;
  std::vector<Var> assigned_;
};

}  // namespace

absl::StatusOr<Model> BuildModel(const State& state, std::span<const Goal> goals,
                                 std::vector<Call> calls, const ModelOptions& options,
                                 Budget& budget) {
  Model model;
  model.calls = std::move(calls);
  absl::Status status =
      ModelBuilder(state, options.statics, model, budget).Build(goals, options.invariants);
  if (!status.ok()) return status;
  return model;
}

}  // namespace surefoot::search
