#include "planner/compile/task/compile_task.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/compile/task/layout.h"
#include "planner/compile/task/rule_writer.h"

namespace surefoot::search {
namespace {

// With no more operators than this, trying each is quicker than looking them up.
constexpr int kFewOperators = 32;
constexpr int64_t kWorkPerAxiomTest = 2;

// Of a condition in normal form.
int64_t CountTests(const Formulas& formulas, FormulaId condition) {
  if (formulas[condition].op != Op::kAnd && formulas[condition].op != Op::kOr) return 1;
  int64_t count = 0;
  for (FormulaId part : formulas.operands(condition)) count += CountTests(formulas, part);
  return count;
}

void Merge(const Update& update, std::vector<Update>& updates) {
  // Words mostly come in ascending order, so a long list is not searched to its start.
  const auto recent = std::span(updates).last(std::min<size_t>(updates.size(), 8));
  const auto same = std::ranges::find(recent, update.word, &Update::word);
  if (same == recent.end()) return updates.push_back(update);
  same->clear |= update.clear;
  same->set |= update.set;
}

class TaskCompiler {
 public:
  TaskCompiler(const Model& model, Relevance relevance, Task& task)
      : model_(model),
        relevance_(std::move(relevance)),
        task_(task),
        fact_of_(LayOutTask(model, relevance_, task)),
        rules_(task, fact_of_) {}

  bool Compile(std::span<const int> goals, Budget& budget) {
    task_.calls = relevance_.calls;
    last_rule_ = task_.goal_rule();
    const auto keep_going = [&] { return budget.Continue(rules_.TakeWork()); };
    for (OperatorId op(0); op < task_.operator_count(); ++op) {
      AddOperator(op);
      if (!keep_going()) return false;
    }
    for (int goal : goals) rules_.Require(model_.goals[goal]);
    rules_.Add(task_.goal());
    rules_.Finish(task_.no_operator());
    for (const Branch& branch : branches_) {
      AddBranch(branch);
      if (!keep_going()) return false;
    }
    for (const std::vector<Update>& updates : slow_updates_) task_.updates.Append(updates);
    for (Fact fact = task_.first_disjunction; fact < task_.always(); ++fact) {
      AddAlternatives(fact, task_.conditions[fact]);
      if (!keep_going()) return false;
    }
    for (Fact fact = task_.first_axiom; fact < task_.first_test; ++fact) {
      const FormulaId definition = model_.DefinitionOf(task_.conditions[fact]);
      AddAlternatives(fact, definition);
      task_.extra_step_work += kWorkPerAxiomTest * CountTests(model_.formulas, definition);
      if (!keep_going()) return false;
    }
    rules_.Index();
    if (model_.has_derived_facts) ChargeForLargeFormulas();
    FileCandidates();
    task_.as_words = WordTask::From(task_);
    return true;
  }

 private:
  // Effects of one operator that share a condition.
  struct Branch {
    OperatorId op;
    FormulaId condition;
    std::vector<WriteId> writes;
  };

  void AddOperator(OperatorId op) {
    const CallId call = task_.calls[op];
    const Formula& cost = model_.formulas[model_.costs[call]];
    std::optional<double>& fixed_cost = task_.fixed_costs.emplace_back();
    if (cost.op == Op::kConstant) fixed_cost = std::max(cost.constant.as_number(), 0.0);
    rules_.Require(model_.preconditions[call]);
    updates_.clear();
    slow_.clear();
    for (const Effect& effect : model_.effects[call]) {
      const Write& write = model_.writes[effect.write];
      const Tracking tracking = relevance_.tracking[write.variable];
      if (tracking == Tracking::kNothing) continue;
      const bool computed =
          tracking == Tracking::kValue && !model_.formulas.IsConstant(write.value);
      const bool conditional = effect.condition != Formulas::kTrue;
      if (!conditional) rules_.Perform(effect.write);
      const int clearing = ClearingFor(effect.write);
      if (!conditional && !computed && clearing == kNone) {
        AddUpdates(effect.write, updates_);
        continue;
      }
      const RuleId condition = conditional ? BranchFor(op, effect) : kNone;
      if (clearing != kNone) slow_.push_back({condition, clearing});
      slow_.push_back({
          .condition = condition,
          .updates = NextSlowUpdates(),
          .computed = computed ? effect.write : kNone,
      });
      AddUpdates(effect.write, slow_updates_.emplace_back());
    }
    task_.updates.Append(updates_);
    task_.slow_effects.Append(slow_);
    rules_.Finish(op);
  }

  int NextSlowUpdates() const {
    return task_.operator_count() + static_cast<int>(slow_updates_.size());
  }

  // The list of updates that the write shares with the others to its variable, or kNone.
  int ClearingFor(WriteId id) {
    const std::span<const Update> clearing = rules_.ClearingOf(id);
    if (clearing.empty()) return kNone;
    const auto [entry, is_new] =
        clearings_.try_emplace(model_.writes[id].variable, NextSlowUpdates());
    if (is_new) slow_updates_.emplace_back(clearing.begin(), clearing.end());
    return entry->second;
  }

  // What a write does to a state, apart from storing a computed value.
  void AddUpdates(WriteId id, std::vector<Update>& updates) {
    for (const Update& update : rules_.StoredUpdatesOf(id)) Merge(update, updates);
    const Write& write = model_.writes[id];
    const int word = task_.registers[write.variable].word;
    if (word != kNone && model_.formulas.IsConstant(write.value)) {
      updates.push_back({word, ~Word{0}, ToBits(model_.formulas[write.value].constant)});
    }
  }

  RuleId BranchFor(OperatorId op, const Effect& effect) {
    if (branches_.empty() || branches_.back().op != op ||
        branches_.back().condition != effect.condition) {
      branches_.push_back({op, effect.condition});
      ++last_rule_;
    }
    branches_.back().writes.push_back(effect.write);
    return last_rule_;
  }

  void AddBranch(const Branch& branch) {
    rules_.Require(model_.preconditions[task_.calls[branch.op]]);
    rules_.Require(model_.formulas.Split(Op::kAnd, branch.condition));
    for (WriteId write : branch.writes) rules_.Perform(write);
    rules_.Finish(branch.op);
  }

  void AddAlternatives(Fact fact, FormulaId disjunction) {
    for (FormulaId alternative : model_.formulas.Split(Op::kOr, disjunction)) {
      rules_.Require(model_.formulas.Split(Op::kAnd, alternative));
      rules_.Add(fact);
      rules_.Finish(task_.no_operator());
    }
  }

  void ChargeForLargeFormulas() {
    for (Fact fact = task_.first_test; fact < task_.always(); ++fact) {
      const FormulaId condition = task_.conditions[fact];
      // An axiom is only looked up, however much it depends on.
      if (task_.IsTest(fact) || !model_.formulas[condition].reads_axioms) {
        task_.extra_step_work += model_.ExtraWork(condition);
      }
    }
    int64_t dearest = 0;
    for (const CallId call : task_.calls) {
      int64_t work = model_.ExtraWork(model_.costs[call]);
      for (const Effect& effect : model_.effects[call]) {
        work += model_.ExtraWork(model_.writes[effect.write].value);
      }
      dearest = std::max(dearest, work);
    }
    task_.extra_step_work += dearest;
  }

  // Files each operator under the stored precondition that fewest others share.
  void FileCandidates() {
    std::vector<std::pair<int, Candidate>> filed;
    for (OperatorId op(0); op < task_.operator_count(); ++op) {
      const std::span<const Mask> masks = task_.masks[op];
      Candidate candidate{.op = op};
      candidate.mask_is_all = masks.size() <= 1 && task_.derived_preconditions[op].empty();
      Fact key = task_.first_test;
      for (Fact fact : task_.preconditions[op]) {
        if (!task_.IsStored(fact) || task_.operator_count() <= kFewOperators) continue;
        if (!task_.IsStored(key) || task_.triggers[fact].size() < task_.triggers[key].size()) {
          key = fact;
        }
      }
      // The key is known to hold, so a mask that tests more than the key filters better.
      for (const Mask& mask : masks) {
        if (candidate.mask.bits == 0 || candidate.mask.word == WordOf(key)) candidate.mask = mask;
      }
      filed.emplace_back(key, candidate);
    }
    task_.candidates = Lists<Candidate>::Grouped(task_.first_test + 1, filed);
  }

  const Model& model_;
  const Relevance relevance_;
  Task& task_;
  const std::vector<Fact> fact_of_;
  RuleWriter rules_;
  RuleId last_rule_;
  std::vector<Branch> branches_;
  std::vector<std::vector<Update>> slow_updates_;
  absl::flat_hash_map<Var, int> clearings_;
  std::vector<Update> updates_;
  std::vector<SlowEffect> slow_;
};

}  // namespace

std::unique_ptr<const Task> CompileTask(const Model& model, std::span<const int> goals,
                                        Relevance relevance, Budget& budget) {
  if (budget.interrupted()) return nullptr;
  auto task = std::make_unique<Task>();
  TaskCompiler compiler(model, std::move(relevance), *task);
  if (!compiler.Compile(goals, budget)) return nullptr;
  return task;
}

}  // namespace surefoot::search
