#include "planner/roles/work.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"

namespace surefoot {
namespace {

// An empty type still costs the loops outside it.
double Repeats(ObjectTypeId type, const ObjectTable& objects) {
  return std::max(1, objects.Count(type));
}

// What it may cost to compare or copy the value of `node`, beyond one operation.
double StringWork(const Expression& node) {
  constexpr double kBytesPerOperation = 256;
  if (node.type != Type::kString || node.object_type != kNoObjectType) return 0;
  const size_t bytes =
      node.op == Op::kConstant ? node.constant.as_string().size() : kMaxStringBytes;
  return static_cast<double>(bytes) / kBytesPerOperation;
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

}  // namespace

double WorkOf(const Expression& expression, const ObjectTable& objects) {
  double work = 0;
  for (const Expression& operand : expression.operands) {
    work += WorkOf(operand, objects);
    if (&operand == expression.operands.data()) continue;
    work += std::min(StringWork(expression.operands.front()), StringWork(operand));
  }
  const bool repeats = expression.op == Op::kAll || expression.op == Op::kAny;
  return 1 + (repeats ? work * Repeats(expression.index, objects) : work);
}

double WorkOf(const Action& action, const ObjectTable& objects) {
  double work = WorkOf(action.cost, objects);
  if (action.precondition) work += WorkOf(*action.precondition, objects);
  for (const Assignment& assignment : action.postcondition) {
    work += AssignmentWork(assignment, objects);
  }
  return work;
}

double WorkOf(const std::vector<Goal>& goals, const ObjectTable& objects) {
  double work = 0;
  for (const Goal& goal : goals) work += WorkOf(goal.condition, objects);
  return work;
}

std::string WorkFault(double work) {
  if (work <= kMaxEvaluationWork) return "";
  return absl::StrCat("would take over ", kMaxEvaluationWork,
                      " operations to evaluate with this many objects");
}

absl::Status CheckWork(const Role& role, const ObjectTable& objects) {
  const auto refuse = [](const std::string& what, const std::string& fault) {
    return absl::InvalidArgumentError(absl::StrCat(what, " ", fault));
  };
  for (const Action& action : role.actions) {
    const std::string fault = WorkFault(WorkOf(action, objects));
    if (!fault.empty()) return refuse("the action " + Quoted(action.name), fault);
  }
  if (const std::string fault = WorkFault(WorkOf(role.goals, objects)); !fault.empty()) {
    return refuse("the goals", fault);
  }
  double work = 0;
  for (const Expression& invariant : role.invariants) work += WorkOf(invariant, objects);
  const std::string fault = WorkFault(work);
  return fault.empty() ? absl::OkStatus() : refuse("the invariants", fault);
}

}  // namespace surefoot
