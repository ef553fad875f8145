// From a Role message to a checked role. Mistakes are data, and all come back together.

#pragma once

#include <memory>
#include <vector>

#include "planner/roles/diagnostics.h"
#include "planner/roles/role.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot {

struct CheckedRole {
  std::shared_ptr<const Role> role;  // Null if there are mistakes.
  Diagnostics diagnostics;
};

CheckedRole CheckRole(const v1::Role& definition);

struct CheckedGoals {
  std::vector<Goal> goals;  // Meaningless if there are mistakes.
  Diagnostics diagnostics;
};

// Checks goals that a request or an instance gives in place of the role's.
CheckedGoals CheckGoals(const google::protobuf::RepeatedPtrField<v1::Goal>& goals,
                        const Vocabulary& vocabulary, const ObjectTable& objects);

}  // namespace surefoot
