#include "planner/roles/work.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/reads.h"

namespace surefoot {
namespace {

// An empty type still costs the loops outside it. A role with mistakes may have no type here.
double Repeats(ObjectTypeId type, const ObjectTable& objects) {
  return type == kNoObjectType ? 1 : std::max(1, objects.Count(type));
}

// What it may cost to compare or copy the value of `node`, beyond one operation.
double StringWork(const Expression& node) {
  constexpr double kBytesPerOperation = 256;
  constexpr size_t kLongString = size_t{64} << 10;
  if (node.type != Type::kString || node.object_type != kNoObjectType) return 0;
  const size_t bytes = node.op != Op::kConstant    ? kLongString
                       : node.constant.is_string() ? node.constant.as_string().size()
                                                   : 0;
  return static_cast<double>(bytes) / kBytesPerOperation;
}

// Of the node itself, without that of its operands.
double NodeWork(const Expression& node) {
  double work = 1;
  if (node.op == Op::kDerived) work += node.fact->inline_work.value_or(0);
  for (size_t i = 1; i < node.operands.size(); ++i) {
    work += std::min(StringWork(node.operands.front()), StringWork(node.operands[i]));
  }
  return work;
}

double AssignmentWork(const Assignment& assignment, const ObjectTable& objects) {
  double entries = 1;  // A key that turns out unknown makes every entry it could mean unknown.
  for (const Expression& key : assignment.target.operands) {
    if (key.op == Op::kBound || key.op == Op::kConstant) continue;
    entries *= Repeats(key.object_type, objects);
  }
  constexpr double kWorkOfWrite = 10;
  double work = entries * kWorkOfWrite + WorkOf(assignment.target, objects) +
                WorkOf(assignment.value, objects) + StringWork(assignment.value);
  if (assignment.condition) work += WorkOf(*assignment.condition, objects);
  for (const ObjectTypeId type : assignment.for_each) work *= Repeats(type, objects);
  return work;
}

// Each ground goal is a copy with a name of its own, so this bounds their memory too.
double GroundingWork(const Goal& goal) {
  constexpr double kWorkPerGoal = 30;
  constexpr double kWorkPerObject = 20;
  constexpr double kWorkPerNode = 6;
  double work = kWorkPerGoal + kWorkPerObject * static_cast<double>(goal.each.size());
  ForEachExpression(goal, [&](const Expression& part) {
    ForEachNode(part, [&](const Expression&) { work += kWorkPerNode; });
  });
  return work;
}

}  // namespace

double WorkOf(const Expression& expression, const ObjectTable& objects) {
  double work = 0;
  for (const Expression& operand : expression.operands) work += WorkOf(operand, objects);
  if (IsQuantifier(expression.op)) work *= Repeats(expression.index, objects);
  return NodeWork(expression) + work;
}

double WorkOutsideQuantifiers(const Expression& expression) {
  double work = NodeWork(expression);
  if (IsQuantifier(expression.op)) return work;
  for (const Expression& operand : expression.operands) work += WorkOutsideQuantifiers(operand);
  return work;
}

double DerivationWork(const Vocabulary& vocabulary, const ObjectTable& objects) {
  double total = 0;
  for (const auto& fact : vocabulary.derived) {
    if (fact->inline_work) continue;
    double work = WorkOf(fact->value, objects);
    // A recursive entry is evaluated again whenever one that it has read changes.
    if (fact->recursive) work *= work;
    for (const Parameter& parameter : fact->parameters) work *= Repeats(parameter.type, objects);
    total += work;
  }
  return std::min<double>(total, kMaxDerivationWork);
}

double WorkOf(const Action& action, const ObjectTable& objects) {
  double work = WorkOf(action.cost, objects);
  if (action.precondition) work += WorkOf(*action.precondition, objects);
  for (const auto* assignments : {&action.postcondition, &action.observes, &action.forgets}) {
    for (const Assignment& assignment : *assignments) work += AssignmentWork(assignment, objects);
  }
  return work;
}

double WorkOf(const std::vector<Goal>& goals, const ObjectTable& objects) {
  double work = 0;
  for (const Goal& goal : goals) {
    double one = goal.each.empty() ? 0 : GroundingWork(goal);
    ForEachExpression(goal, [&](const Expression& part) { one += WorkOf(part, objects); });
    for (const Parameter& parameter : goal.each) one *= Repeats(parameter.type, objects);
    work += one;
  }
  return work;
}

std::string WorkFault(double work) {
  if (work <= kMaxEvaluationWork) return "";
  return absl::StrCat("would take over ", kMaxEvaluationWork,
                      " operations to evaluate with this many objects");
}

absl::StatusOr<double> CheckWork(const Role& role, const ObjectTable& objects) {
  double most = 0;
  const auto is_too_much = [&](double work) {
    most = std::max(most, work);
    return most > kMaxEvaluationWork;
  };
  const auto refuse = [&](const std::string& what) {
    return absl::ResourceExhaustedError(absl::StrCat(what, " ", WorkFault(most)));
  };
  for (const Action& action : role.actions) {
    if (is_too_much(WorkOf(action, objects))) return refuse("the action " + Quoted(action.name));
  }
  if (is_too_much(WorkOf(role.goals, objects))) return refuse("the goals");
  double work = 0;
  for (const Expression& invariant : role.invariants) work += WorkOf(invariant, objects);
  if (is_too_much(work)) return refuse("the invariants");
  if (role.finish && is_too_much(WorkOf(*role.finish, objects))) return refuse("`finish`");
  return most + DerivationWork(role.vocabulary, objects);
}

}  // namespace surefoot
