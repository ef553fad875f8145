// From PDDL's actions to those of a role.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "planner/formats/pddl/formulas.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot::pddl {

struct Effect {
  enum class Kind : uint8_t { kAdd, kDelete, kAssign, kIncrease, kDecrease };

  const Form* form = nullptr;
  Kind kind = Kind::kAdd;
  Reference target;
  Phrase value;                    // For a number.
  std::string binders;             // Of the `forall`s around it.
  std::vector<Phrase> conditions;  // Of the `when`s around it.

  bool is_additive() const { return kind == Kind::kIncrease || kind == Kind::kDecrease; }
};

struct ActionDraft {
  const Form* form = nullptr;
  v1::Action message;  // Without its postcondition and cost, which depend on the metric.
  std::vector<Effect> effects;
};

// Reads `(:action …)`.
ActionDraft ReadAction(const Form& form, Symbols& symbols, Errors& errors);

std::string Postcondition(std::vector<Effect> effects);

}  // namespace surefoot::pddl
