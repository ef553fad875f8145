// From PDDL's derived predicates to derived facts.

#pragma once

#include <vector>

#include "planner/formats/pddl/symbols.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot::pddl {

struct DerivedPredicate {
  Fluent* fluent = nullptr;
  std::vector<const Form*> rules;  // Its `(:derived …)` sections.
};

// Marks their fluents as derived, and reports the mistakes in their rules.
std::vector<DerivedPredicate> ReadDerivedPredicates(const Definition& domain, Symbols& symbols,
                                                    Errors& errors);

// Requires that all else has been read, since a use can widen the types that a predicate takes.
v1::DerivedFact MakeDerivedFact(const DerivedPredicate& predicate, Symbols& symbols,
                                Errors& errors);

}  // namespace surefoot::pddl
