#pragma once

#include <cstddef>
#include <iterator>

namespace surefoot {

// Ids are sparse: see ObjectTable.
using ObjectId = int;
inline constexpr ObjectId kNoObject = -1;

// Objects with consecutive ids: at least one.
struct IdInterval {
  ObjectId first = 0;
  ObjectId end = 0;
  int earlier = 0;  // How many objects the intervals before this one have.
};

// Some of a table's objects, by type and then as they came. It borrows from the table.
class ObjectRange {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using difference_type = std::ptrdiff_t;
    using value_type = ObjectId;
    using reference = ObjectId;
    using pointer = void;

    Iterator() = default;
    explicit Iterator(const IdInterval* interval) : interval_(interval), object_(interval->first) {}

    ObjectId operator*() const { return object_; }
    Iterator& operator++() {
      if (++object_ == interval_->end) object_ = (++interval_)->first;
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return object_ == other.object_; }

   private:
    const IdInterval* interval_ = nullptr;
    ObjectId object_ = kNoObject;
  };

  // `end` is the interval after the last, and must exist.
  ObjectRange(const IdInterval* first, const IdInterval* end) : first_(first), end_(end) {}

  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(end_); }
  size_t size() const { return end_->earlier - first_->earlier; }
  bool empty() const { return first_ == end_; }

 private:
  const IdInterval* first_;
  const IdInterval* end_;
};

}  // namespace surefoot
