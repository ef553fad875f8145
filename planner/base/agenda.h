#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace surefoot {

// Items that are still to be visited, for walking a graph with cycles or with very long paths.
// Each item is handed out once, however often it is added, and the latest first.
template <typename Item>
class Agenda {
 public:
  void Add(const Item& item) {
    if (added_.insert(item).second) pending_.push_back(item);
  }

  std::optional<Item> Next() {
    if (pending_.empty()) return std::nullopt;
    std::optional<Item> next = std::move(pending_.back());
    pending_.pop_back();
    return next;
  }

 private:
  absl::flat_hash_set<Item> added_;
  std::vector<Item> pending_;
};

}  // namespace surefoot
