// From a Role message to a checked role. Mistakes are data, and all come back together.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "planner/roles/role.h"
#include "planner/roles/world.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot {

using Diagnostics = std::vector<v1::Diagnostic>;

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
                        const World& world);

// One line: the place, the message and the hint.
std::string ToString(const v1::Diagnostic& diagnostic);

}  // namespace surefoot
