#pragma once

#include <span>
#include <string>

#include "planner/compile/model/model.h"

namespace surefoot::search {

// A formula in the role's own language, for people. A very long one is cut short.
// A variable that one of the `writes` assigns is shown as what is assigned to it.
std::string TextOf(FormulaId formula, std::span<const WriteId> writes, const Model& model,
                   const World& world);

}  // namespace surefoot::search
