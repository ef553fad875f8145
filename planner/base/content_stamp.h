#pragma once

#include <atomic>
#include <cstdint>

namespace surefoot {

// Names the present contents of its owner, so that what is worked out from them can be kept.
// Owners with equal stamps have equal contents. A stamp that is never asked for costs only a store.
class ContentStamp {
 public:
  ContentStamp() = default;
  ContentStamp(const ContentStamp& other) noexcept : number_(other.Peek()) {}
  ContentStamp& operator=(const ContentStamp& other) noexcept {
    if (this != &other) number_.store(other.Peek(), std::memory_order_relaxed);
    return *this;
  }

  // The owner calls this at every change.
  void Reset() { number_.store(kUnnumbered, std::memory_order_relaxed); }

  // Never 0. Thread-safe.
  uint64_t Get() const {
    static std::atomic<uint64_t> last = kUnnumbered;
    uint64_t number = Peek();
    if (number == kUnnumbered) number_.compare_exchange_strong(number, ++last);
    return Peek();
  }

 private:
  static constexpr uint64_t kUnnumbered = 0;

  uint64_t Peek() const { return number_.load(std::memory_order_relaxed); }

  mutable std::atomic<uint64_t> number_ = kUnnumbered;
};

}  // namespace surefoot
