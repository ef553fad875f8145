#include "planner/compile/grounding/relation.h"

#include <algorithm>

namespace surefoot {

void RowIndex::Add(uint32_t hash) {
  links_.push_back({hash});
  const int last = static_cast<int>(links_.size()) - 1;
  if (links_.size() > heads_.size()) {
    heads_.assign(std::max<size_t>(4, heads_.size() * 4), kNoRow);
    for (int row = 0; row < last; ++row) Chain(row);
  }
  Chain(last);
}

void RowIndex::Chain(int row) {
  int& head = heads_[links_[row].hash & (heads_.size() - 1)];
  links_[row].next = head;
  head = row;
}

size_t Relation::bytes() const {
  size_t total = BlockBytes(cells_) + all_.bytes();
  for (const auto& index : indexes_) total += index->rows.bytes();
  return total;
}

uint32_t Relation::HashOf(std::span<const ObjectId> tuple) {
  uint32_t hash = 0;
  for (const ObjectId object : tuple) hash = MixIn(hash, object);
  return hash;
}

int Relation::Find(std::span<const ObjectId> tuple, uint32_t hash) const {
  int row = all_.First(hash);
  while (row != kNoRow && !std::ranges::equal(Row(row), tuple)) row = all_.Next(row);
  return row;
}

bool Relation::Insert(std::span<const ObjectId> tuple) {
  const uint32_t hash = HashOf(tuple);
  if (Find(tuple, hash) != kNoRow) return false;
  cells_.insert(cells_.end(), tuple.begin(), tuple.end());
  all_.Add(hash);
  ++size_;
  return true;
}

int Relation::PublishNext() {
  for (const auto& index : indexes_) AddTo(*index, published_);
  return published_++;
}

const RowIndex& Relation::IndexOn(const std::vector<int>& columns) {
  for (const auto& index : indexes_) {
    if (index->columns == columns) return index->rows;
  }
  ColumnIndex& index = *indexes_.emplace_back(std::make_unique<ColumnIndex>());
  index.columns = columns;
  for (int row = 0; row < published_; ++row) AddTo(index, row);
  return index.rows;
}

void Relation::AddTo(ColumnIndex& index, int row) const {
  uint32_t hash = 0;
  for (const int column : index.columns) hash = MixIn(hash, Row(row)[column]);
  index.rows.Add(hash);
}

}  // namespace surefoot
