#pragma once

#include <cstdint>
#include <string>

namespace surefoot {

enum class Flavor : uint8_t {
  kFlags,     // Many bools and plain actions: deep plans, and much that is independent.
  kCounters,  // Numbers that rise and fall by constants.
  kWild,      // Every operator, unknowns, overflow, and costs that depend on the state.
  kObjects,   // Parameters, quantifiers, keys that depend on the state, conditional assignments.
};
inline constexpr int kFlavors = 4;

// The YAML of a small valid role. Its flavor is the seed's remainder.
std::string RandomRole(uint64_t seed);
// The same, with derived facts, recursive ones too, and with `count`, `sum`, `sqrt` and `clamp`.
std::string RandomDerivedRole(uint64_t seed);

}  // namespace surefoot
