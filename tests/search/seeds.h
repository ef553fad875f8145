#pragma once

#include <cstdint>
#include <cstdlib>
#include <ranges>

namespace surefoot {

// The seeds of a property test. `./dev test planner` sets the variables, for a longer run.
inline auto Seeds(uint64_t usual_count) {
  const auto setting = [](const char* name, uint64_t otherwise) -> uint64_t {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : std::strtoull(text, nullptr, 10);
  };
  const uint64_t first = setting("SUREFOOT_FIRST_SEED", 0);
  return std::views::iota(first, first + setting("SUREFOOT_SEEDS", usual_count));
}

}  // namespace surefoot
