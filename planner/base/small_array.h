#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace surefoot {

// Uninitialised room for a number of items that is known beforehand and is usually small.
template <typename T, size_t kUsualSize>
class SmallArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit SmallArray(size_t size)
      : heap_(size > kUsualSize ? std::make_unique_for_overwrite<T[]>(size) : nullptr),
        data_(size > kUsualSize ? heap_.get() : inline_.data()) {}
  SmallArray(const SmallArray&) = delete;
  SmallArray& operator=(const SmallArray&) = delete;

  T* data() const { return data_; }
  T& operator[](size_t index) const { return data_[index]; }

 private:
  std::array<T, kUsualSize> inline_;
  std::unique_ptr<T[]> heap_;
  T* data_;
};

}  // namespace surefoot
