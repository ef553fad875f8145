#pragma once

#include <cstdint>

namespace surefoot {

// docs/planning.md says what each promises.
enum class Strategy : uint8_t { kAuto, kOptimal, kFast, kBackwardChaining };

}  // namespace surefoot
