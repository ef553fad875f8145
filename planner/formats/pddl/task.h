// A domain, and perhaps a problem, put together as one role.

#pragma once

#include <string_view>

#include "planner/formats/pddl/definition.h"
#include "planner/formats/pddl/symbols.h"
#include "planner/formats/role_file.h"

namespace surefoot::pddl {

// `symbols` are theirs. The result's diagnostics stay empty: they go to `errors`.
// `problem` may be null.
RoleFile MakeRole(const Definition& domain, const Definition* problem, std::string_view filename,
                  Symbols& symbols, Errors& errors);

}  // namespace surefoot::pddl
