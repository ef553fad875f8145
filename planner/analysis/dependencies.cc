#include "planner/analysis/dependencies.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "planner/base/agenda.h"
#include "planner/base/lists.h"
#include "planner/expressions/printer.h"
#include "planner/expressions/reads.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// A goal with more parts than this is drawn as needing `at[parcel, town]`, not each entry.
constexpr size_t kMostSingleEntries = 4;

// A part of a condition with no `and`, `or` or `not` in it, and the truth that it must have.
struct Literal {
  const Expression* test;
  bool wanted;
};

using WantedFacts = Agenda<std::pair<const DerivedFact*, bool>>;

bool IsBoolConstant(const Expression& expression) {
  return expression.op == Op::kConstant && expression.type == Type::kBool;
}

bool HasObjects(const Expression& expression) {
  bool found = false;
  ForEachNode(expression, [&](const Expression& node) { found |= node.op == Op::kBound; });
  return found;
}

// Whether it names one of the first `bound` objects, which are bound around it.
bool HasFreeObjects(const Expression& expression, size_t bound) {
  bool found = false;
  ForEachNode(expression, [&](const Expression& node) {
    found |= node.op == Op::kBound && std::cmp_less(node.index, bound);
  });
  return found;
}

// Takes `x == true` for `x`.
Literal Simplified(const Expression& test, bool wanted) {
  if ((test.op == Op::kEqual || test.op == Op::kNotEqual) && IsBoolConstant(test.operands[1])) {
    const bool same = test.operands[1].constant.is_true() == (test.op == Op::kEqual);
    return {&test.operands[0], wanted == same};
  }
  return {&test, wanted};
}

// Whether `variable` must rise (1) or fall (-1) to satisfy the literal; 0 if that is not plain.
int DirectionWanted(Literal literal, VariableId variable) {
  const Op op = literal.test->op;
  const bool greater = op == Op::kGreater || op == Op::kGreaterEqual;
  if (!greater && op != Op::kLess && op != Op::kLessEqual) return 0;
  for (const int side : {0, 1}) {
    const Expression& operand = literal.test->operands[side];
    if (operand.op != Op::kVariable || operand.index != variable) continue;
    if (std::ranges::count(VariablesRead(literal.test->operands[1 - side]), variable) > 0) return 0;
    return (greater == literal.wanted) == (side == 0) ? 1 : -1;
  }
  return 0;
}

// Whether the assignment raises (1) or lowers (-1) its target in `state`; 0 if that is not plain.
int DirectionMoved(const Assignment& assignment, const State& state) {
  const Expression& value = assignment.value;
  if ((value.op != Op::kAdd && value.op != Op::kSubtract) ||
      value.operands[0] != assignment.target || HasObjects(value.operands[1])) {
    return 0;
  }
  const Value amount = Evaluate(value.operands[1], state);
  if (!amount.known() || amount.as_number() == 0) return 0;
  return (amount.as_number() > 0) == (value.op == Op::kAdd) ? 1 : -1;
}

void Substitute(VariableId variable, const Expression& constant, Expression& expression) {
  if (expression.op == Op::kVariable && expression.index == variable) {
    expression = constant;
  } else {
    for (Expression& operand : expression.operands) Substitute(variable, constant, operand);
  }
}

// False only where the assignment plainly does nothing for the literal.
bool MayHelp(const Assignment& assignment, Literal literal, const State& state) {
  const VariableId variable = assignment.target.index;
  if (assignment.value.op != Op::kConstant) {
    return DirectionWanted(literal, variable) * DirectionMoved(assignment, state) >= 0;
  }
  // With two entries of one variable in the test, there is no telling which one is assigned.
  int entries = 0;
  ForEachNode(*literal.test, [&](const Expression& node) {
    entries += node.op == Op::kVariable && !node.operands.empty() ? 1 : 0;
  });
  if (entries > 1) return true;
  Expression after = *literal.test;
  Substitute(variable, assignment.value, after);
  if (HasObjects(after) || !VariablesRead(after).empty()) return true;
  return Evaluate(after, state) == Value::Bool(literal.wanted);
}

class DependencyFinder {
 public:
  explicit DependencyFinder(const State& state)
      : state_(state),
        role_(state.world().role()),
        writers_(role_.vocabulary.variables.size()),
        forgetters_(writers_.size()) {
    for (ActionId action = 0; action < std::ssize(role_.actions); ++action) {
      for (const Assignment& assignment : role_.actions[action].postcondition) {
        writers_[assignment.target.index].emplace_back(action, &assignment);
      }
      for (const VariableId id : VariablesAssigned(role_.actions[action].observes)) {
        writers_[id].emplace_back(action, nullptr);
      }
      for (const VariableId id : VariablesAssigned(role_.actions[action].forgets)) {
        forgetters_[id].push_back(action);
      }
    }
  }

  Dependencies Find(const std::vector<Goal>& goals) && {
    for (const Goal& goal : goals) {
      names_.clear();
      std::vector<Need>& needs = found_.of_goals.emplace_back();
      AddNeeds(goal.condition, true, false, needs);
      if (needs.size() <= kMostSingleEntries) continue;
      needs.clear();
      merge_entries_ = true;
      AddNeeds(goal.condition, true, false, needs);
      merge_entries_ = false;
    }
    for (const Action& action : role_.actions) found_.of_actions.push_back(NeedsOf(action));
    return std::move(found_);
  }

 private:
  std::vector<Need> NeedsOf(const Action& action) {
    std::vector<Need> needs;
    names_.clear();
    for (const int invariant : action.invariants) {
      AddNeeds(role_.invariants[invariant], true, false, needs);
    }
    const auto id = static_cast<ActionId>(&action - role_.actions.data());
    std::erase_if(needs, [&](Need need) {
      return std::ranges::binary_search(found_.conditions[need.condition].helpers, id);
    });

    for (const Parameter& parameter : action.parameters) {
      names_.push_back(TypeNameOf(parameter.type));
    }
    if (action.precondition) AddNeeds(*action.precondition, true, false, needs);
    std::vector<VariableId> read = VariablesRead(action.cost);
    for (const Assignment& assignment : action.postcondition) {
      for (const VariableId variable : VariablesRead(assignment)) {
        if (variable != assignment.target.index) read.push_back(variable);
      }
    }
    for (const VariableId variable : read) {
      if (!writers_[variable].empty()) needs.push_back({ValueOf(variable)});
    }
    const std::vector<VariableId> observed = VariablesAssigned(action.observes);
    for (const VariableId variable : observed) {
      if (!forgetters_[variable].empty())
        needs.push_back({UnknownOf(variable), observed.size() > 1});
    }
    return needs;
  }

  void AddNeeds(const Expression& part, bool wanted, bool alternative, std::vector<Need>& needs) {
    const bool quantifier = part.op == Op::kAll || part.op == Op::kAny;
    if (part.op == Op::kNot) {
      AddNeeds(part.operands[0], !wanted, alternative, needs);
    } else if (quantifier) {
      names_.push_back(TypeNameOf(part.index));
      AddNeeds(part.operands[0], wanted, alternative, needs);
      names_.pop_back();
    } else if (part.op == Op::kAnd || part.op == Op::kOr) {
      const bool choice = (part.op == Op::kOr) == wanted;
      for (const Expression& operand : part.operands) {
        AddNeeds(operand, wanted, alternative || choice, needs);
      }
    } else if (!VariablesRead(part).empty()) {
      const Literal literal = Simplified(part, wanted);
      const int id = ConditionFor(literal);
      found_.conditions[id].spellings.push_back(Described({&part, wanted}));
      found_.conditions[id].spellings.push_back(Described(literal));
      // A fixed fact about objects is part of the map, and would only clutter the picture.
      const bool fixed = std::ranges::all_of(
          VariablesRead(part), [&](VariableId variable) { return writers_[variable].empty(); });
      if (!fixed || !HasFreeObjects(part, names_.size())) needs.push_back({id, alternative});
    }
  }

  int ConditionFor(Literal literal) {
    const auto [entry, added] = ids_.emplace(TextOf(literal), found_.conditions.size());
    if (!added) return entry->second;
    Condition& condition = found_.conditions.emplace_back();
    condition.text = entry->first;
    condition.holds = !IsMerged(*literal.test) && !HasFreeObjects(*literal.test, names_.size()) &&
                      Evaluate(*literal.test, state_) == Value::Bool(literal.wanted);
    WantedFacts facts;
    AddHelpers(literal, facts, condition.helpers);
    while (const auto next = facts.Next()) {
      AddHelpers({&next->first->value, next->second}, facts, condition.helpers);
    }
    SortUnique(condition.helpers);
    return entry->second;
  }

  // Leaves those of a derived bool to `facts`.
  void AddHelpers(Literal whole, WantedFacts& facts, std::vector<ActionId>& helpers) const {
    const Literal literal = Simplified(*whole.test, whole.wanted);
    const Expression& test = *literal.test;
    if (test.op == Op::kNot || test.op == Op::kAnd || test.op == Op::kOr || test.op == Op::kAll ||
        test.op == Op::kAny) {
      for (const Expression& operand : test.operands) {
        AddHelpers({&operand, literal.wanted != (test.op == Op::kNot)}, facts, helpers);
      }
      return;
    }
    const auto is_fixed = [](const Expression& argument) {
      return VariablesRead(argument).empty();
    };
    if (test.op == Op::kDerived && std::ranges::all_of(test.operands, is_fixed)) {
      return facts.Add({test.fact, literal.wanted});
    }
    const bool wants_unknown = test.op == Op::kKnown && !literal.wanted;
    for (const VariableId variable : VariablesRead(test)) {
      for (const auto& [action, assignment] : writers_[variable]) {
        const bool helps =
            assignment == nullptr ? !wants_unknown : MayHelp(*assignment, literal, state_);
        if (helps) helpers.push_back(action);
      }
      if (wants_unknown) std::ranges::copy(forgetters_[variable], std::back_inserter(helpers));
    }
  }

  int ValueOf(VariableId variable) {
    const auto [entry, added] = ids_.emplace(
        "value of " + Signature(role_.vocabulary.variables[variable], role_.vocabulary),
        found_.conditions.size());
    if (!added) return entry->second;
    Condition& condition = found_.conditions.emplace_back();
    condition.text = entry->first;
    condition.holds = true;
    for (const auto& writer : writers_[variable]) condition.helpers.push_back(writer.first);
    return entry->second;
  }

  // What an action needs in order to observe the variable again.
  int UnknownOf(VariableId id) {
    const Variable& variable = role_.vocabulary.variables[id];
    const auto [entry, added] = ids_.emplace(
        "!known(" + Signature(variable, role_.vocabulary) + ")", found_.conditions.size());
    if (!added) return entry->second;
    found_.conditions.push_back({.text = entry->first,
                                 .holds = variable.keys.empty() && !state_.Get(id).known(),
                                 .helpers = forgetters_[id]});
    return entry->second;
  }

  bool IsMerged(const Expression& test) const {
    return merge_entries_ && test.op == Op::kVariable && !test.operands.empty();
  }

  std::string TextOf(Literal literal) const {
    const Expression& test = *literal.test;
    if (test.op != Op::kVariable && test.op != Op::kDerived) return Described(literal);
    return (literal.wanted ? "" : "not ") +
           (IsMerged(test) ? Signature(role_.vocabulary.variables[test.index], role_.vocabulary)
                           : Described({&test, true}));
  }

  std::string Described(Literal literal) const {
    if (literal.wanted) return Describe(*literal.test, role_.vocabulary, names_);
    return Describe({.op = Op::kNot, .operands = {*literal.test}}, role_.vocabulary, names_);
  }

  // Types stand in for the names of parameters, so that `at[from]` and `at[to]` are one condition.
  const std::string& TypeNameOf(ObjectTypeId type) const {
    return role_.vocabulary.types[type].name;
  }

  const State& state_;
  const Role& role_;
  // Both by variable. The assignment is null where the action observes it.
  std::vector<std::vector<std::pair<ActionId, const Assignment*>>> writers_;
  std::vector<std::vector<ActionId>> forgetters_;
  std::vector<std::string> names_;  // Of the objects that are bound.
  bool merge_entries_ = false;
  std::map<std::string, int> ids_;
  Dependencies found_;
};

}  // namespace

Dependencies FindDependencies(const State& state, const std::vector<Goal>& goals) {
  return DependencyFinder(state).Find(goals);
}

}  // namespace surefoot
