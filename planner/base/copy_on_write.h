#pragma once

#include <atomic>
#include <utility>

namespace surefoot {

// A value that copies share until one of them writes. Each copy may be used on another thread.
//
// Not a std::shared_ptr, whose use_count() does not order a write after the last reads of a copy
// that another thread has just destroyed.
template <typename T>
class CopyOnWrite {
 public:
  CopyOnWrite() = default;
  CopyOnWrite(const CopyOnWrite& other) : box_(other.box_) {
    if (box_ != nullptr) box_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  CopyOnWrite(CopyOnWrite&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  CopyOnWrite& operator=(CopyOnWrite other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~CopyOnWrite() {
    if (box_ != nullptr && box_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete box_;
  }

  // It is empty until the first Write().
  bool empty() const { return box_ == nullptr; }
  bool SharesWith(const CopyOnWrite& other) const { return box_ == other.box_; }
  // Requires a value.
  const T& operator*() const { return box_->value; }

  // Valid until this is next copied.
  T& Write() {
    if (empty() || box_->owners.load(std::memory_order_acquire) > 1) Detach();
    return box_->value;
  }

 private:
  struct Box {
    T value;
    std::atomic<int> owners = 1;
  };

  [[gnu::noinline]] void Detach() {
    CopyOnWrite own;
    own.box_ = empty() ? new Box{T()} : new Box{box_->value};
    std::swap(box_, own.box_);
  }

  Box* box_ = nullptr;
};

}  // namespace surefoot
