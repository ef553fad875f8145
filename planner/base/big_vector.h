#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

namespace surefoot {

// Untyped memory that can grow to gigabytes, and be freed, without a pause that would make a
// search miss its deadline.
class Block {
 public:
  Block() = default;
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() { Free(); }

  void* data() const { return data_; }
  size_t size() const { return size_; }
  // Keeps the contents, which may move.
  void Grow(size_t at_least);
  void Free();

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

// A vector of plain data, for what a search accumulates.
template <typename T>
class BigVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T* begin() const { return static_cast<T*>(block_.data()); }
  T* end() const { return begin() + size_; }
  T& operator[](size_t index) const { return begin()[index]; }
  std::span<const T> span(size_t first, size_t last) const {
    return {begin() + first, last - first};
  }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t bytes() const { return size_ * sizeof(T); }

  // Returns the first of `count` new, uninitialised items.
  T* Extend(size_t count) {
    size_ += count;
    if (bytes() > block_.size()) block_.Grow(bytes());
    return end() - count;
  }
  void push_back(T item) { *Extend(1) = item; }
  void Shrink(size_t count) { size_ -= count; }

  // A little memory is kept for the next search.
  void Clear() {
    size_ = 0;
    if (block_.size() > kKeptBytes) block_.Free();
  }

 private:
  static constexpr size_t kKeptBytes = size_t{256} << 10;

  Block block_;
  size_t size_ = 0;
};

// A priority queue that gives the least item first.
template <typename T>
class Heap {
 public:
  bool empty() const { return items_.empty(); }
  size_t bytes() const { return items_.bytes(); }
  const T& top() const { return items_[0]; }
  void Clear() { items_.Clear(); }

  void Push(T item) {
    size_t hole = items_.size();
    items_.Extend(1);
    T* const items = items_.begin();
    for (; hole > 0 && item < items[(hole - 1) / 2]; hole = (hole - 1) / 2) {
      items[hole] = items[(hole - 1) / 2];
    }
    items[hole] = item;
  }

  T Pop() {
    T* const items = items_.begin();
    const T least = items[0];
    items_.Shrink(1);
    const size_t size = items_.size();
    const T last = items[size];
    size_t hole = 0;
    for (size_t child = 1; child < size; child = 2 * hole + 1) {
      child += items[child + 1] < items[child] ? 1 : 0;
      if (!(items[child] < last)) break;
      items[hole] = items[child];
      hole = child;
    }
    items[hole] = last;
    return least;
  }

 private:
  BigVector<T> items_;
};

}  // namespace surefoot
