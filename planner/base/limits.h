// What can end a search early.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace surefoot {

enum class Limit : uint8_t { kNone, kEffort, kTime, kMemory, kCancelled, kStrategy };

struct SearchLimits {
  size_t memory_bytes = size_t{512} << 20;
  // Asked several times a millisecond, with the states expanded so far. An answer other than
  // kNone ends the search. The planner has no clock: deadlines and cancellation come in here.
  std::function<Limit(int64_t expanded)> interrupt;
};

}  // namespace surefoot
