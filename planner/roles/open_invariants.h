#pragma once

#include <cstddef>
#include <set>

#include "planner/expressions/expression.h"

namespace surefoot {

// How an invariant is kept depends on its shape: each part of an `and` or an `all` counts as its
// own, and a bound that is false may get no worse. This writes out the derived facts that would
// hide such a shape, so that naming an invariant does not weaken it.
class InvariantOpener {
 public:
  // False if the invariants so far would get too large, or bind too many names.
  bool Open(Expression& invariant) { return Open(invariant, 0); }

  // The facts that it has written out.
  const std::set<const DerivedFact*>& opened() const { return opened_; }

 private:
  bool Open(Expression& node, int bound);

  size_t copied_bytes_ = 0;
  std::set<const DerivedFact*> opened_;
};

}  // namespace surefoot
