// The outline of a PDDL file.

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "planner/formats/pddl/form.h"

namespace surefoot::pddl {

// `(define (domain name) (:section …)…)`, or the same for a problem.
struct Definition {
  const Form* name = nullptr;
  std::span<const Form> sections;

  // The first section with this keyword, or null.
  const Form* Find(std::string_view keyword) const;
  // What that section holds; nothing if there is none.
  std::span<const Form> ItemsOf(std::string_view keyword) const;
};

// Checks the outline, and refuses the sections and requirements that are not supported.
std::optional<Definition> ReadDefinition(const Document& document, File file, Errors& errors);

}  // namespace surefoot::pddl
