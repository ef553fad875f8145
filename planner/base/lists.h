#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "planner/base/heap_bytes.h"
#include "planner/base/id.h"

namespace surefoot {

template <typename Vector>
void SortUnique(Vector& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Many short lists, numbered from 0, in one block of memory.
template <typename T>
class Lists {
 public:
  // List `key` gets the items that are paired with `key`, in their order.
  static Lists Grouped(int keys, const std::vector<std::pair<int, T>>& pairs) {
    Lists lists;
    lists.starts_.assign(keys + 1, 0);
    for (const auto& pair : pairs) ++lists.starts_[pair.first];
    std::partial_sum(lists.starts_.begin(), lists.starts_.end(), lists.starts_.begin());
    lists.items_.resize(pairs.size());
    for (size_t i = pairs.size(); i-- > 0;) {
      lists.items_[--lists.starts_[pairs[i].first]] = pairs[i].second;
    }
    return lists;
  }

  // For lists of indices below `keys`: which lists hold each index.
  template <typename ListId>
  Lists<ListId> Inverted(int keys) const {
    std::vector<std::pair<int, ListId>> pairs;
    pairs.reserve(items_.size());
    for (int list = 0; list < size(); ++list) {
      for (int item : (*this)[list]) pairs.emplace_back(item, list);
    }
    return Lists<ListId>::Grouped(keys, pairs);
  }

  std::span<const T> operator[](int list) const {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }
  int size() const { return static_cast<int>(starts_.size()) - 1; }
  // Of all the lists together.
  int item_count() const { return static_cast<int>(items_.size()); }

  // Adds a list, and returns its number.
  int Append(std::span<const T> items) {
    items_.insert(items_.end(), items.begin(), items.end());
    starts_.push_back(item_count());
    return size() - 1;
  }

  friend size_t HeapBytesOf(const Lists& lists) { return HeapBytes(lists.starts_, lists.items_); }

 private:
  std::vector<int> starts_ = {0};
  std::vector<T> items_;
};

}  // namespace surefoot
