#pragma once

#include <string>

#include "planner/search/model/model.h"

namespace surefoot::search {

// A formula in the role's own language, for people. A very long one is cut short.
std::string TextOf(FormulaId formula, const Model& model, const World& world);

}  // namespace surefoot::search
