// What steps read and assign, for telling which of them may pass one another.

#pragma once

#include "absl/container/flat_hash_set.h"
#include "planner/semantics/state.h"

namespace surefoot {

bool Mentions(const Expression& expression, VariableId variable);
// Whether it mentions the variable of any of the changes, whatever the keys.
bool MentionsAny(const Expression& expression, const Changes& changes);

// Of one call or several. An entry whose keys depend on the state stands for its whole variable.
// So does one that a derived fact reads, unless the fact is small.
class Footprint {
 public:
  Footprint() = default;
  Footprint(const Call& call, const State& state) { Add(call, state); }

  bool empty() const { return reads_.variables.empty() && writes_.variables.empty(); }
  // Observing and forgetting count as assigning. The invariants that it could break count as read.
  void Add(const Call& call, const State& state) { Add(call, state, writes_); }
  // The same, but what the call observes counts only as read.
  void AddWithoutObserving(const Call& call, const State& state) { Add(call, state, reads_); }
  // Whether one assigns what the other reads or assigns.
  bool IsTiedTo(const Footprint& other) const;

 private:
  struct Places {
    void Add(const Expression& variable, const State& state, const Arguments& bound);
    void AddReads(const Expression& expression, const State& state, const Arguments& bound);
    bool Overlaps(const Places& other) const;

    absl::flat_hash_set<VariableId> variables;  // All that are touched.
    absl::flat_hash_set<VariableId> whole;
    absl::flat_hash_set<Slot> slots;
  };

  void Add(const Call& call, const State& state, Places& observed);
  void AddInvariant(const Expression& invariant, const Places& assigned, const State& state);

  Places reads_;
  Places writes_;
};

}  // namespace surefoot
