#pragma once

#include <cstdint>
#include <utility>

#include "planner/expressions/expression.h"
#include "planner/roles/slots.h"

namespace surefoot {

// Which value of an entry is meant: see bounded.h.
enum class Extreme : uint8_t { kNeither, kLow, kHigh };

// A derived fact with an object for each parameter.
struct DerivedEntry {
  bool operator==(const DerivedEntry&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const DerivedEntry& entry) {
    return Hash::combine(std::move(hash), entry.fact, entry.arguments, entry.extreme);
  }
  friend size_t HeapBytesOf(const DerivedEntry& entry) { return HeapBytes(entry.arguments); }

  const DerivedFact* fact = nullptr;
  Arguments arguments;
  Extreme extreme = Extreme::kNeither;
};

}  // namespace surefoot
