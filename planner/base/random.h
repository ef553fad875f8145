#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "planner/base/bits.h"

namespace surefoot {

// Numbers that look random, and are the same on every run and with every standard library.
class Random {
 public:
  // From 0 to `count` - 1. Requires a positive count.
  int Below(int64_t count) { return static_cast<int>((Next() >> 32) * count >> 32); }
  // From 0 up to, but not including, 1.
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  bool Chance(double probability) { return Fraction() < probability; }

  // Requires some items.
  template <typename Items>
  const auto& Pick(const Items& items) {
    return items[Below(std::ssize(items))];
  }

 private:
  Word Next() { return Mix(Mix(counter_ += kHashMultiplier)); }

  Word counter_ = 0;
};

}  // namespace surefoot
