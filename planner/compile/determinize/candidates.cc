#include "planner/compile/determinize/candidates.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "planner/base/lists.h"
#include "planner/expressions/reads.h"
#include "planner/expressions/scalar.h"

namespace surefoot::search {
namespace {

// Tried for a number that plans compute with, as if there were enough of it for anything.
constexpr int64_t kPlenty = 1'000'000;
// Telling which values are needless takes the square of their number.
constexpr size_t kMostCompared = 1024;

bool IsLiteral(const Expression& node) { return node.op == Op::kConstant; }

// Whether the test holds if its variable has `value`.
bool Passes(const Expression& test, const Value& value) {
  if (test.op == Op::kVariable) return value.is_true();
  const auto side = [&](const Expression& operand) {
    return Scalar::Of(IsLiteral(operand) ? operand.constant : value);
  };
  const Op op = test.op == Op::kIn ? Op::kEqual : test.op;
  return std::ranges::any_of(std::span(test.operands).subspan(1), [&](const Expression& other) {
    return Compare(op, side(test.operands[0]), side(other)).is_true();
  });
}

// Each of `marks`, and then a number in each gap between and beyond them.
std::vector<Value> NumbersAround(std::vector<Scalar> marks, Type type) {
  std::ranges::stable_sort(marks, {}, &Scalar::as_number);
  std::vector<Scalar> numbers;
  if (type == Type::kInt) {
    for (const Scalar mark : marks) numbers.push_back(Calculate(Op::kFloor, mark));
    for (size_t i = 0; i < marks.size(); ++i) {
      const Scalar whole = numbers[i];
      numbers.push_back(Calculate(Op::kAdd, whole, Scalar::Int(1)));
      numbers.push_back(Calculate(Op::kSubtract, whole, Scalar::Int(1)));
    }
  } else {
    for (const Scalar mark : marks) numbers.push_back(mark.WidenedTo(type));
    for (size_t i = 1; i < marks.size(); ++i) {
      numbers.push_back(Scalar::Double(marks[i - 1].as_number() / 2 + marks[i].as_number() / 2));
    }
    // Past 2^53, adding one would change nothing.
    const auto step = [](Scalar mark) { return std::max(1.0, std::abs(mark.as_number()) / 1e12); };
    numbers.push_back(Scalar::Double(marks.back().as_number() + step(marks.back())));
    numbers.push_back(Scalar::Double(marks.front().as_number() - step(marks.front())));
  }
  std::vector<Value> values;
  for (const Scalar number : numbers) {
    if (number.known()) values.push_back(number.ToValue());
  }
  if (values.empty()) values.push_back(Value::Int(0));  // No int comes near the marks.
  return values;
}

void DropRepeats(std::vector<Value>& values) {
  NameSet seen;
  std::erase_if(values, [&](const Value& value) { return !seen.insert(ToString(value)).second; });
}

}  // namespace

CandidateFinder::CandidateFinder(const World& world, std::span<const Goal> goals)
    : world_(world), uses_(world.role().vocabulary.variables.size()) {
  const Role& role = world.role();
  for (const Goal& goal : goals) {
    Visit(goal.condition, Wanted::kTrue);
    if (goal.when) Visit(*goal.when, Wanted::kEither);
  }
  for (const Expression& invariant : role.invariants) Visit(invariant, Wanted::kEither);
  for (const Action& action : role.actions) {
    if (action.precondition) Visit(*action.precondition, Wanted::kTrue);
    Visit(action.cost, Wanted::kEither);
    for (const auto* assignments : {&action.postcondition, &action.observes, &action.forgets}) {
      for (const Assignment& assignment : *assignments) {
        if (assignment.condition) Visit(*assignment.condition, Wanted::kEither);
        VisitOperands(assignment.target, Wanted::kEither);
        Visit(assignment.value, Wanted::kEither);
      }
    }
  }
  while (const auto use = derived_uses_.Next()) Visit(use->first->value, use->second);
}

void CandidateFinder::Visit(const Expression& node, Wanted wanted) {
  if (node.op == Op::kNot) {
    if (wanted != Wanted::kEither)
      wanted = wanted == Wanted::kTrue ? Wanted::kFalse : Wanted::kTrue;
    Visit(node.operands[0], wanted);
  } else if (node.op == Op::kAnd || node.op == Op::kOr || node.op == Op::kAll ||
             node.op == Op::kAny) {
    VisitOperands(node, wanted);
  } else if (node.op == Op::kDerived) {
    derived_uses_.Add({node.fact, wanted});
    VisitOperands(node, Wanted::kEither);
  } else if (IsComparison(node.op) || node.op == Op::kIn) {
    VisitComparison(node, wanted);
  } else if (node.op == Op::kKnown && node.operands[0].op == Op::kVariable) {
    VisitOperands(node.operands[0], Wanted::kEither);
  } else {
    if (node.op == Op::kVariable && node.type == Type::kBool) {
      uses_[node.index].tests.push_back({&node, wanted});
    } else if (node.op == Op::kVariable) {
      uses_[node.index].computed = true;
    }
    VisitOperands(node, Wanted::kEither);
  }
}

void CandidateFinder::VisitOperands(const Expression& node, Wanted wanted) {
  for (const Expression& operand : node.operands) Visit(operand, wanted);
}

void CandidateFinder::VisitComparison(const Expression& node, Wanted wanted) {
  const auto subject = std::ranges::find_if_not(node.operands, IsLiteral);
  if (subject == node.operands.end()) return;
  if (subject->op == Op::kVariable && std::all_of(subject + 1, node.operands.end(), IsLiteral)) {
    Uses& uses = uses_[subject->index];
    uses.tests.push_back({&node, wanted});
    for (const Expression& operand : node.operands) {
      if (IsLiteral(operand)) uses.hints.push_back(&operand);
    }
    return VisitOperands(*subject, Wanted::kEither);
  }
  VisitOperands(node, Wanted::kEither);
  std::vector<const Expression*> hints;
  ForEachNode(node, [&](const Expression& below) {
    const bool is_leaf = IsLiteral(below) || (below.op == Op::kVariable && below.operands.empty());
    if (is_leaf && hints.size() < kMostCandidates) hints.push_back(&below);
  });
  for (const VariableId variable : VariablesRead(node)) {
    std::vector<const Expression*>& known = uses_[variable].hints;
    if (known.size() < kMostCompared) known.insert(known.end(), hints.begin(), hints.end());
  }
}

std::vector<Value> CandidateFinder::Constants(const Variable& variable, const Uses& uses) const {
  if (variable.type == Type::kBool) return {Value::Bool(true), Value::Bool(false)};
  std::vector<Value> values;
  std::vector<Scalar> marks;
  for (const Expression* hint : uses.hints) {
    if (IsLiteral(*hint) && IsNumber(hint->type)) marks.push_back(Scalar::Of(hint->constant));
    if (IsLiteral(*hint) && hint->type == Type::kString) values.push_back(hint->constant);
  }
  if (IsNumber(variable.type)) {
    if (uses.computed || marks.empty()) marks.push_back(Scalar::Int(0));
    values = NumbersAround(std::move(marks), variable.type);
    if (!uses.computed) return values;
    // Amounts are seldom negative, and a plan that earns by paying would only mislead.
    std::ranges::stable_partition(values, [](const Value& one) { return one.as_number() >= 0; });
    if (values.back().as_number() == -1) values.pop_back();
    values.insert(values.begin(), Scalar::Int(kPlenty).WidenedTo(variable.type).ToValue());
  } else if (variable.object_type != kNoObjectType) {
    const ObjectTable& objects = world_.objects();
    std::erase_if(values, [&](const Value& name) {
      return !objects.Has(variable.object_type, objects.Find(name.as_string()));
    });
    // Past the named ones, one more stands for all the rest, unless they are told apart.
    const size_t most = values.size() + (uses.computed ? kMostCandidates : values.size()) + 1;
    for (const ObjectId object : world_.ObjectsOf(variable.object_type)) {
      if (values.size() == most) break;
      values.push_back(Value::String(world_.ObjectName(object)));
    }
  } else if (!variable.values.empty()) {
    values.clear();
    for (const std::string& text : variable.values) values.push_back(Value::String(text));
  } else {
    std::string other = variable.json ? "null" : "";
    while (std::ranges::count(values, Value::String(other)) > 0) other += '?';
    values.push_back(Value::String(std::move(other)));
  }
  return values;
}

void CandidateFinder::DropDominated(std::span<const Test> tests, std::vector<Value>& values) {
  struct Served {
    Value value;
    std::vector<int> outcomes;  // Twice the test's position, plus 1 for true. Ascending.
  };
  std::vector<Served> best;
  for (Value& value : values) {
    Served next = {std::move(value)};
    for (int i = 0; i < std::ssize(tests); ++i) {
      const bool passes = Passes(*tests[i].node, next.value);
      if (tests[i].wanted != (passes ? Wanted::kFalse : Wanted::kTrue)) {
        next.outcomes.push_back(2 * i + (passes ? 1 : 0));
      }
    }
    const auto covers = [](const Served& a, const Served& b) {
      return std::ranges::includes(a.outcomes, b.outcomes);
    };
    if (std::ranges::any_of(best, [&](const Served& one) { return covers(one, next); })) continue;
    std::erase_if(best, [&](const Served& one) { return covers(next, one); });
    best.push_back(std::move(next));
  }
  values.clear();
  for (Served& one : best) values.push_back(std::move(one.value));
}

Candidates CandidateFinder::For(VariableId id) const {
  const Variable& variable = world_.role().vocabulary.variables[id];
  const Uses& uses = uses_[id];
  std::vector<Value> constants = Constants(variable, uses);
  DropRepeats(constants);
  if (!uses.computed && std::max(constants.size(), uses.tests.size()) <= kMostCompared) {
    DropDominated(uses.tests, constants);
  }
  const bool is_finite = variable.type == Type::kBool || !variable.values.empty() ||
                         variable.object_type != kNoObjectType;
  Candidates found = {.complete = is_finite || !uses.computed};
  for (const Expression* hint : uses.hints) {
    const bool is_peer =
        hint->op == Op::kVariable && hint->index != id && hint->type == variable.type && !is_finite;
    if (is_peer && std::ranges::count(found.values, *hint) == 0 &&
        found.values.size() < kMostCandidates / 2) {
      found.values.push_back(*hint);
    }
  }
  for (Value& value : constants) {
    if (found.values.size() == kMostCandidates) return {std::move(found.values), false};
    found.values.push_back(
        {.type = variable.type, .constant = std::move(value), .object_type = variable.object_type});
  }
  return found;
}

}  // namespace surefoot::search
