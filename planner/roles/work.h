// Nested quantifiers multiply. These bound what one evaluation can cost with a given set of
// objects, so that a guard cannot hold up the service.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/expressions/object_table.h"
#include "planner/roles/role.h"

namespace surefoot {

// Operations, with every quantifier written out. A double, so that it cannot overflow. The larger
// derived facts are left out, since they are worked out once for a state, under a limit of their
// own.
double WorkOf(const Expression& expression, const ObjectTable& objects);
double WorkOf(const Action& action, const ObjectTable& objects);
double WorkOf(const std::vector<Goal>& goals, const ObjectTable& objects);

// The same for one pass through the expression, in which no quantifier is entered.
double WorkOutsideQuantifiers(const Expression& expression);
// The most that those larger facts can take in one state.
double DerivationWork(const Vocabulary& vocabulary, const ObjectTable& objects);

// Why `work` is too much, as a phrase that follows a name; or empty if it is not.
std::string WorkFault(double work);

// The most work of one action, of the goals together or of the invariants together, with the
// DerivationWork added. The error is INVALID_ARGUMENT, past kMaxEvaluationWork.
absl::StatusOr<double> CheckWork(const Role& role, const ObjectTable& objects);

}  // namespace surefoot
