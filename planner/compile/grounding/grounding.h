// Grounding finds the calls that may ever be applicable from a state, without trying every tuple.
//
// It pretends that a fact, once true, stays true. Preconditions and assignments become rules over
// relations (rules.h), and indexed joins derive new rows until none is left (fixpoint.h). What no
// action assigns is evaluated exactly; any other condition that is not a plain fact may hold.
// So the calls include all that can be applied, and may include some that cannot.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/semantics/state.h"

namespace surefoot {

struct GroundingLimits {
  size_t calls = 2'000'000;
  size_t facts = 5'000'000;
  int64_t join_steps = 200'000'000;
  // For the rows, their indexes and the list of calls. It is checked as they grow by an eighth.
  size_t memory_bytes = SIZE_MAX;
  // Asked every millisecond or so. True ends the grounding.
  std::function<bool()> interrupted;
};

// By VariableId: whether no action assigns the variable.
std::vector<bool> UnchangingVariables(const Role& role);

// Immutable, and so safe to share between threads.
class Grounding {
 public:
  // The error is RESOURCE_EXHAUSTED past a limit, or CANCELLED once interrupted.
  static absl::StatusOr<Grounding> Create(const State& state, const GroundingLimits& limits = {});

  // By action, then by arguments.
  const std::vector<Call>& calls() const { return calls_; }
  // The state that this was made from.
  const State& state() const { return state_; }

  // Its memory, with that of its state.
  size_t bytes() const { return bytes_; }

  // Whether calls() is right for `state` too: it has the same World, its facts
  // are among those reached, and the unchanging values that grounding evaluated are the same.
  // Takes time in proportion to the size of the two states.
  bool Covers(const State& state) const;
  // False only if no steps from state() can give the slot that value.
  bool MayHave(Slot slot, const Value& value) const;
  // Whether grounding began with a fact about `slot` that `state`, which it covers, lacks.
  bool HasLost(const State& state, Slot slot) const;

 private:
  struct Reached;

  explicit Grounding(State state) : state_(std::move(state)) {}

  State state_;
  std::vector<Call> calls_;
  std::shared_ptr<const Reached> reached_;
  size_t bytes_ = 0;
};

}  // namespace surefoot
