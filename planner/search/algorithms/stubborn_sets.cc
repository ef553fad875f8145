#include "planner/search/algorithms/stubborn_sets.h"

#include <algorithm>

namespace surefoot::search {
namespace {

constexpr int kTrialCalls = 100;

}  // namespace

StubbornSets::StubbornSets(const Task& task)
    : task_(task),
      model_(*task.model),
      applicable_(task.operator_count()),
      members_(task.operator_count()),
      enabled_(task.fact_count()),
      depended_(task.fact_count()),
      written_(model_.writes.size()) {
  std::vector<WriteId> writes;
  std::vector<Var> inputs;
  const auto depend_on = [&](FormulaId formula) {
    const std::span<const Var> read = model_.formulas.variables(formula);
    inputs.insert(inputs.end(), read.begin(), read.end());
  };
  for (CallId call : task.calls) {
    writes.clear();
    inputs.clear();
    depend_on(model_.costs[call]);
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      if (!task.Tracks(write.variable)) continue;
      writes.push_back(effect.write);
      depend_on(effect.condition);
      if (!write.increment) depend_on(write.value);
    }
    writes_.Append(writes);
    inputs_.Append(inputs);
  }
  writers_ = writes_.Inverted<OperatorId>(std::ssize(model_.writes));
  consumers_ = inputs_.Inverted<OperatorId>(std::ssize(model_.variables));
  work_ = 4LL * task.relaxation_size;
}

int64_t StubbornSets::Prune(const Word* state, std::vector<OperatorId>& applicable) {
  if (applicable.size() < 2 || (calls_ >= kTrialCalls && 8 * removed_ < offered_)) return 0;
  for (Marks* marks : {&applicable_, &members_, &enabled_, &depended_, &written_}) marks->Clear();
  for (OperatorId op : applicable) applicable_.Add(op);
  pending_.clear();
  applicable_members_ = 0;
  IncludeEnablers(task_.goal_rule(), state);
  while (!pending_.empty() && applicable_members_ < std::ssize(applicable)) {
    const OperatorId op = pending_.back();
    pending_.pop_back();
    if (!applicable_.Has(op)) {
      IncludeEnablers(Task::RuleOf(op), state);
      continue;
    }
    for (WriteId write : writes_[op]) IncludeAffected(write);
    for (Var input : inputs_[op]) {
      for (WriteId write : model_.writes_to[input]) IncludeAll(writers_[write]);
    }
  }
  ++calls_;
  offered_ += std::ssize(applicable);
  removed_ += std::erase_if(applicable, [&](OperatorId op) { return !members_.Has(op); });
  return std::exchange(work_, 0);
}

void StubbornSets::Include(OperatorId op) {
  work_ += 2;
  if (op == task_.no_operator() || !members_.Add(op)) return;
  pending_.push_back(op);
  if (applicable_.Has(op)) ++applicable_members_;
}

void StubbornSets::IncludeAll(std::span<const OperatorId> ops) {
  for (OperatorId op : ops) Include(op);
}

// Includes operators of which one must come before the rule, which is not satisfied, can be.
void StubbornSets::IncludeEnablers(RuleId rule, const Word* state) {
  const std::span<const Fact> needs = task_.preconditions[rule];
  work_ += 4 * std::ssize(needs);
  if (std::ranges::any_of(needs, [&](Fact fact) { return enabled_.Has(fact); })) return;
  const Fact unmet =
      *std::ranges::find_if(needs, [&](Fact fact) { return !task_.Holds(fact, state); });
  enabled_.Add(unmet);
  for (const Achiever& way : task_.achievers[unmet]) {
    if (task_.IsDisjunction(unmet)) {
      IncludeEnablers(way.rule, state);
    } else {
      Include(task_.owners[way.rule]);
    }
  }
}

void StubbornSets::IncludeDependants(Fact fact) {
  if (!depended_.Add(fact)) return;
  for (RuleId rule : task_.triggers[fact]) {
    if (task_.owners[rule] != task_.no_operator()) {
      Include(task_.owners[rule]);
    } else if (rule != task_.goal_rule()) {
      for (Fact disjunction : task_.adds[rule]) IncludeDependants(disjunction);
    }
  }
}

// Includes the operators that the write could disable, change or contradict.
void StubbornSets::IncludeAffected(WriteId id) {
  if (!written_.Add(id)) return;
  const Write& write = model_.writes[id];
  work_ += 2 * std::ssize(task_.facts_of[write.variable]);
  for (Fact fact : task_.facts_of[write.variable]) {
    if (!depended_.Has(fact) && model_.Hinders(id, task_.conditions[fact])) IncludeDependants(fact);
  }
  IncludeAll(consumers_[write.variable]);
  const bool whole = model_.variables[write.variable].type == Type::kInt;
  for (WriteId other : model_.writes_to[write.variable]) {
    const bool commutes = whole && write.increment && model_.writes[other].increment;
    if (other != id && !commutes) IncludeAll(writers_[other]);
  }
}

}  // namespace surefoot::search
