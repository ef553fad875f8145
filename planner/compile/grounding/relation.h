#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "planner/expressions/object_table.h"

namespace surefoot {

inline constexpr int kNoRow = -1;

inline uint32_t MixIn(uint32_t hash, ObjectId object) {
  const uint64_t product = ((uint64_t{hash} << 32) + object + 1) * 0x9E3779B97F4A7C15;
  return static_cast<uint32_t>(product >> 32) ^ static_cast<uint32_t>(product);
}

// Finds rows by a hash of some of their columns. Rows that only share the hash are found too,
// so callers compare the columns.
class RowIndex {
 public:
  // Rows are numbered in the order in which they are added.
  void Add(uint32_t hash);

  int First(uint32_t hash) const {
    return heads_.empty() ? kNoRow : From(heads_[hash & (heads_.size() - 1)], hash);
  }
  int Next(int row) const { return From(links_[row].next, links_[row].hash); }

  size_t bytes() const { return HeapBytes(heads_, links_); }

 private:
  struct Link {
    uint32_t hash = 0;
    int next = kNoRow;
  };

  int From(int row, uint32_t hash) const {
    while (row != kNoRow && links_[row].hash != hash) row = links_[row].next;
    return row;
  }
  void Chain(int row);

  std::vector<int> heads_;  // Its size is a power of two.
  std::vector<Link> links_;
};

// A growing set of tuples of objects. Joins see a row only once it is published, so they can
// insert while they read.
class Relation {
 public:
  explicit Relation(size_t arity) : arity_(arity) {}

  size_t arity() const { return arity_; }
  int size() const { return size_; }
  int published() const { return published_; }
  // The memory that its rows and indexes take.
  size_t bytes() const;
  // Good until the next Insert.
  std::span<const ObjectId> Row(int row) const { return {cells_.data() + row * arity_, arity_}; }

  // The row's number, or kNoRow.
  int Find(std::span<const ObjectId> tuple) const { return Find(tuple, HashOf(tuple)); }
  // Returns whether the tuple is new.
  bool Insert(std::span<const ObjectId> tuple);

  // Publishes the oldest row that is not yet, and returns its number.
  int PublishNext();
  // An index of the published rows, now and later, by `columns` mixed in that order.
  const RowIndex& IndexOn(const std::vector<int>& columns);

 private:
  struct ColumnIndex {
    std::vector<int> columns;
    RowIndex rows;
  };

  static uint32_t HashOf(std::span<const ObjectId> tuple);
  int Find(std::span<const ObjectId> tuple, uint32_t hash) const;
  void AddTo(ColumnIndex& index, int row) const;

  size_t arity_;
  int size_ = 0;
  int published_ = 0;
  std::vector<ObjectId> cells_;
  RowIndex all_;
  std::vector<std::unique_ptr<ColumnIndex>> indexes_;
};

}  // namespace surefoot
