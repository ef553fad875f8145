// Finds the variables whose changes are mere travel: where a robot stands, which tool it holds.

#pragma once

#include <vector>

#include "planner/compile/task/task.h"

namespace surefoot::search {

struct Movers {
  std::vector<Var> variables;
  std::vector<Var> moved_by;  // By operator: the mover of which it is a move, or kNone.
};

// A mover is a string or an int whose next value depends only on the operator and on its present
// value, and that can come back to a value that it has left. So the stage of an order is none.
//
// An operator that must be at a place of an earlier mover is no move of a later one. The variables
// that most operators test come first, so sowing a field is work, and walking there is travel.
Movers FindMovers(const Task& task, const Valuation& values);

// The one constant that the call's preconditions allow the variable to be, or kNone.
FormulaId RequiredValue(const Model& model, CallId call, Var variable);

// Adds the constants among which a write's value chooses. False if it may come to anything else.
bool CollectDestinations(const Formulas& formulas, FormulaId value, FormulaList& destinations);

}  // namespace surefoot::search
