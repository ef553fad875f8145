#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "planner/base/copy_on_write.h"
#include "planner/base/heap_bytes.h"

namespace surefoot {

// A hash table in shards, which copies share until one of them writes. There are about as many
// shards as items in each, so that neither a copy of the whole nor a first write to it is large.
// `ShardHash` hashes a table's items and keys, and its low bits choose the shard.
template <typename Table, typename ShardHash>
class SharedShards {
 public:
  using Item = typename Table::value_type;

  size_t size() const { return size_; }
  size_t shard_count() const { return shards_.size(); }
  // Empty past the last. Two copies that share a shard give the same address.
  const Table& Shard(size_t index) const {
    static const Table& none = *new Table;
    return index < shards_.size() && !shards_[index].empty() ? *shards_[index] : none;
  }

  // Null if there is none.
  template <typename Key>
  const Item* Find(const Key& key) const {
    const Table& shard = Shard(IndexOf(key));
    const auto found = shard.find(key);
    return found == shard.end() ? nullptr : &*found;
  }

  // Returns the item with that key, which is `item` unless there was one already.
  auto& Insert(Item item) {
    if (size_ >= 4 * shards_.size() * shards_.size()) AddShards();
    Table& shard = shards_[IndexOf(item)].Write();
    const auto [place, is_new] = shard.insert(std::move(item));
    if (is_new) ++size_;
    return *place;
  }

  // Requires an item with that key.
  template <typename Key>
  void Erase(const Key& key) {
    size_ -= shards_[IndexOf(key)].Write().erase(key);
  }

  // The memory of the shards that `other` does not share, without what their items own.
  size_t BytesApartFrom(const SharedShards& other) const {
    size_t bytes = BlockBytes(shards_);
    for (size_t i = 0; i < shards_.size(); ++i) {
      if (shards_[i].empty() || &Shard(i) == &other.Shard(i)) continue;
      bytes += Allocated(sizeof(Table) + sizeof(int)) + BlockBytes(Shard(i));
    }
    return bytes;
  }

 private:
  template <typename Key>
  size_t IndexOf(const Key& key) const {
    return ShardHash()(key) & (shards_.size() - 1);
  }

  void AddShards() {
    const size_t count = std::max<size_t>(4, 4 * shards_.size());
    for (const auto& old : std::exchange(shards_, std::vector<CopyOnWrite<Table>>(count))) {
      if (old.empty()) continue;
      for (const Item& item : *old) shards_[IndexOf(item)].Write().insert(item);
    }
  }

  size_t size_ = 0;
  std::vector<CopyOnWrite<Table>> shards_;  // A power of two of them, or none.
};

}  // namespace surefoot
