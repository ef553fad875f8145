// What a role's goals and actions need, and which actions can bring that about.
//
// This goes by the role's text, one action at a time, as a picture of it should. Whether a goal
// can really be reached is the planner's to say.

#pragma once

#include <string>
#include <vector>

#include "planner/semantics/state.h"

namespace surefoot {

struct Condition {
  std::string text;
  std::vector<std::string> spellings;  // As the role and the planner write it.
  bool holds = false;                  // Now. One with parameters counts as not holding.
  std::vector<ActionId> helpers;       // The actions that may make it true.
};

struct Need {
  int condition = 0;         // A position in Dependencies::conditions.
  bool alternative = false;  // It stands under an `or`.
};

struct Dependencies {
  std::vector<Condition> conditions;
  std::vector<std::vector<Need>> of_goals;
  // An action needs its precondition, the invariants that it may break, and the changeable
  // variables that its cost and its postcondition read. One that observes what others forget needs
  // that to be unknown.
  std::vector<std::vector<Need>> of_actions;
};

Dependencies FindDependencies(const State& state, const std::vector<Goal>& goals);

}  // namespace surefoot
