#pragma once

#include <memory>
#include <string_view>

#include "planner/formats/source.h"
#include "planner/roles/check_role.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot {

struct RoleFile {
  v1::Role definition;
  std::shared_ptr<const Role> role;  // Null if there are mistakes.
  Diagnostics diagnostics;           // With lines and columns, in the order of the text.
  SourceMap places;                  // For pointing at a field later: `places.Locate(diagnostic)`.
};

// Reads and checks the text of a role file: YAML, JSON or a PDDL domain.
// `filename` only labels the diagnostics.
RoleFile ReadRoleFile(std::string_view text, std::string_view filename);

}  // namespace surefoot
