#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace surefoot {

// A set of indices that empties in constant time.
class Marks {
 public:
  explicit Marks(size_t size) : rounds_(size) {}

  void Clear() { ++round_; }
  bool Has(int index) const { return rounds_[index] == round_; }
  // Whether the index is new.
  bool Add(int index) { return std::exchange(rounds_[index], round_) != round_; }

 private:
  std::vector<uint32_t> rounds_;
  uint32_t round_ = 1;
};

}  // namespace surefoot
