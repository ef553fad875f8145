// Unconfirmed effects: how reports confirm them, and what the state may be meanwhile.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/expressions/scalar.h"
#include "planner/runs/memory.h"
#include "planner/semantics/state.h"

namespace surefoot {

// Crosses off what `state` shows, and forgets the attempts that have nothing left, with their keys
// and their calls' misses. Returns whether there were any.
bool ConfirmEffects(const State& state, Memory& memory);

// Keeps a movement of the slot, which another step accounts for, from confirming anything.
void DiscountMovement(Slot slot, Scalar movement, const World& world, Memory& memory);

// Those of `predicted` that the `+=` or `-=` of an attempt with another key has yet to move.
std::vector<Slot> ContestedSlots(const Changes& predicted, const std::string& key,
                                 const World& world, const Memory& memory);

// Some of the effects whose deadline has not been found to have passed.
enum class Expected : uint8_t {
  kAll,
  kPending,  // Those that plans count on.
  kFalling,  // All but those that raise a number or make a bool true.
  kRising,   // All but those that lower a number or make a bool false.
};

// What `state` will read once they show, in the order of the slots.
Changes ExpectedChanges(Expected which, const State& state, const Memory& memory);
State ExpectedState(Expected which, const State& state, const Memory& memory);

// What pending steps observe, and is still unknown. In order.
std::vector<Slot> AwaitedSlots(const World& world, const Memory& memory);

// Why the call would break an invariant if unconfirmed effects have taken place; or nothing.
std::optional<std::string> WhyUnsafeUntilConfirmed(const Call& call, const State& state,
                                                   const Memory& memory);

// Reads a double that is within rounding of an unconfirmed effect's prediction as that.
void RoundToExpected(const State& state, const Memory& memory, Changes& report);

// A value from the memory, which was valid when it was stored.
Value StoredValue(const v1::Value& message);
// `to - from`. Unknown unless both are numbers.
Scalar Difference(const Value& to, const Value& from);
// As much of `movement` as goes the way of `amount`, and no further. Requires two numbers.
Scalar PartToward(Scalar amount, Scalar movement);

}  // namespace surefoot
