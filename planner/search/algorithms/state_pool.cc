#include "planner/search/algorithms/state_pool.h"

namespace surefoot::search {

bool StatePool::GrowTable(int more, Budget& budget) {
  for (; IsCrowded(more); --shift_) table_.Extend(table_.size());
  constexpr size_t kStride = 1 << 14;
  for (size_t first = 0; first < table_.size(); first += kStride) {
    const size_t count = std::min(kStride, table_.size() - first);
    std::fill_n(&table_[first], count, kNone);
    if (!budget.Continue(static_cast<int64_t>(count))) return false;
  }
  for (StateId id(0); id < count_; ++id) {
    size_t place = Home((*this)[id]);
    while (table_[place] != kNone) place = (place + 1) & (table_.size() - 1);
    table_[place] = id;
    if (!budget.Continue(10)) return false;
  }
  return true;
}

}  // namespace surefoot::search
