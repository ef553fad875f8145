// Chains backward from some goals to the calls, conditions and variables that matter to them.
//
// Take any plan for those goals and strike out the other calls: what is left is still a plan,
// once steps that have become needless are struck too, and costs no more. So a search of the
// relevant part alone finds the least cost, and its failure is a proof.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/base/budget.h"
#include "planner/compile/model/model.h"

namespace surefoot::search {

// How much of a variable a search must keep in its states. Each includes those before it.
enum class Tracking : uint8_t {
  kNothing,
  kPresence,  // Whether it is known.
  kTests,     // The truth of the tests that read it.
  kValue,
};

struct Relevance {
  std::vector<CallId> calls;          // Ascending.
  std::vector<FormulaId> conditions;  // Tests and disjunctions.
  std::vector<FormulaId> needs;    // Those that a plan may have to make true, outside recursions.
  std::vector<Tracking> tracking;  // By variable.
};

// `banned` is ascending. If the budget is interrupted, the result is incomplete.
Relevance FindRelevance(const Model& model, std::span<const int> goals,
                        std::span<const CallId> banned, Budget& budget);

// What it takes to tell when each of the model's calls applies.
Relevance RelevanceToEveryCall(const Model& model, Budget& budget);

}  // namespace surefoot::search
