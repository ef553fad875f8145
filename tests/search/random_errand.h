#pragma once

#include <cstdint>
#include <string>

namespace surefoot {

// The YAML of a small role of the kind that people write: places, fuel, a pack that holds little,
// and goods to gather, craft, sell and deliver. All its numbers are known ints, and bounded.
std::string RandomErrand(uint64_t seed);

}  // namespace surefoot
