#include "planner/compile/flat/movers.h"

#include <algorithm>
#include <functional>

#include "absl/container/flat_hash_map.h"

namespace surefoot::search {
namespace {

// Travel on one mover may need travel on a later one, so this also bounds that recursion.
constexpr size_t kMostMovers = 256;

struct Setter {
  OperatorId op;
  FormulaId value;
};

// What the task's operators do with one variable.
struct Usage {
  bool has_fixed_destinations = true;
  int testers = 0;
  std::vector<Setter> setters;
};

// The variables that the call's preconditions read.
absl::InlinedVector<Var, 8> TestedBy(const Model& model, CallId call) {
  absl::InlinedVector<Var, 8> tested;
  for (FormulaId condition : model.preconditions[call]) {
    const std::span<const Var> read = model.formulas.variables(condition);
    tested.insert(tested.end(), read.begin(), read.end());
  }
  SortUnique(tested);
  return tested;
}

bool HasFixedDestinations(const Formulas& formulas, const Write& write) {
  FormulaList destinations;
  const auto is_itself = [&](Var read) { return read == write.variable; };
  return std::ranges::all_of(formulas.variables(write.value), is_itself) &&
         CollectDestinations(formulas, write.value, destinations);
}

std::vector<Usage> Survey(const Task& task) {
  const Model& model = *task.model;
  std::vector<Usage> usages(model.variables.size());
  for (OperatorId op(0); op < task.operator_count(); ++op) {
    for (Var variable : TestedBy(model, task.calls[op])) ++usages[variable].testers;
    for (const Effect& effect : model.effects[task.calls[op]]) {
      const Write& write = model.writes[effect.write];
      const Type type = model.variables[write.variable].type;
      Usage& usage = usages[write.variable];
      if ((type != Type::kString && type != Type::kInt) || !usage.has_fixed_destinations) continue;
      usage.has_fixed_destinations = HasFixedDestinations(model.formulas, write);
      if (effect.condition == Formulas::kTrue) usage.setters.push_back({op, write.value});
    }
  }
  return usages;
}

// Whether the moves can lead back to a value. One with no single start is taken to start anywhere.
bool HasCycle(const Task& task, Var variable, std::span<const Setter> moves) {
  const Model& model = *task.model;
  const auto leads_elsewhere = [&](const Setter& move) { return move.value != moves[0].value; };
  if (std::ranges::none_of(moves, leads_elsewhere)) return false;
  absl::flat_hash_map<FormulaId, std::vector<FormulaId>> successors;
  absl::flat_hash_map<FormulaId, int> predecessor_counts;
  for (const Setter& move : moves) {
    const FormulaId start = RequiredValue(model, task.calls[move.op], variable);
    if (start == kNone) return true;
    if (start == move.value) continue;
    successors[start].push_back(move.value);
    predecessor_counts.try_emplace(start, 0);
    ++predecessor_counts[move.value];
  }
  // Kahn's algorithm: only values on or behind a cycle are never freed.
  std::vector<FormulaId> freed;
  for (const auto& [value, count] : predecessor_counts) {
    if (count == 0) freed.push_back(value);
  }
  for (size_t next = 0; next < freed.size(); ++next) {
    for (FormulaId successor : successors[freed[next]]) {
      if (--predecessor_counts[successor] == 0) freed.push_back(successor);
    }
  }
  return freed.size() < predecessor_counts.size();
}

}  // namespace

FormulaId RequiredValue(const Model& model, CallId call, Var variable) {
  for (FormulaId condition : model.preconditions[call]) {
    const FormulaId only = model.OnlyValueFor(condition);
    if (only != kNone && model.formulas.variables(condition)[0] == variable) return only;
  }
  return kNone;
}

bool CollectDestinations(const Formulas& formulas, FormulaId value, FormulaList& destinations) {
  if (formulas.IsConstant(value)) {
    if (!formulas[value].constant.known()) return false;
    destinations.push_back(value);
    return true;
  }
  const std::span<const FormulaId> operands = formulas.operands(value);
  return formulas[value].op == Op::kConditional &&
         CollectDestinations(formulas, operands[1], destinations) &&
         CollectDestinations(formulas, operands[2], destinations);
}

Movers FindMovers(const Task& task, const Valuation& values) {
  const Model& model = *task.model;
  std::vector<Usage> usages = Survey(task);
  std::vector<Var> candidates;
  for (Var variable(0); variable < std::ssize(usages); ++variable) {
    const Usage& usage = usages[variable];
    const bool is_used = task.Tracks(variable) && usage.testers > 0 && !usage.setters.empty();
    if (is_used && values[variable].known() && usage.has_fixed_destinations) {
      candidates.push_back(variable);
    }
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](Var variable) { return usages[variable].testers; });

  Movers movers = {.moved_by = std::vector<Var>(task.operator_count(), kNone)};
  std::vector<bool> is_mover(usages.size());
  const auto is_work = [&](const Setter& setter) {
    return movers.moved_by[setter.op] != kNone ||
           std::ranges::any_of(TestedBy(model, task.calls[setter.op]),
                               [&](Var read) { return is_mover[read]; });
  };
  for (Var variable : candidates) {
    if (movers.variables.size() == kMostMovers) break;
    std::vector<Setter>& moves = usages[variable].setters;
    std::erase_if(moves, is_work);
    if (!HasCycle(task, variable, moves)) continue;
    is_mover[variable] = true;
    movers.variables.push_back(variable);
    for (const Setter& move : moves) movers.moved_by[move.op] = variable;
  }
  return movers;
}

}  // namespace surefoot::search
