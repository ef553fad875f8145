#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "planner/base/big_vector.h"
#include "planner/base/budget.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

using StateId = Id<struct StateTag>;

// The distinct states of one search, packed side by side and numbered from 0. A search keeps
// what else it knows of them in tables with the same numbering.
class StatePool {
 public:
  // Empties the pool, for states of this many words.
  void Reset(int words) {
    words_ = words;
    count_ = 0;
    states_.Clear();
    table_.Clear();
    shift_ = kWordBits - kFirstTableBits;
    std::fill_n(table_.Extend(1 << kFirstTableBits), 1 << kFirstTableBits, kNone);
  }

  const Word* operator[](StateId id) const { return &states_[static_cast<size_t>(id) * words_]; }
  // What the pool would hold after making room for one more state.
  size_t bytes() const { return states_.bytes() + table_.bytes() * (IsCrowded(1) ? 2 : 1); }

  // Lets `more` states be added without any state moving. False if the budget ends first, which
  // leaves the pool unusable.
  bool MakeRoom(int more, Budget& budget) {
    const size_t wanted = static_cast<size_t>(count_ + more) * words_;
    if (wanted > states_.size()) states_.Extend(wanted - states_.size());
    return !IsCrowded(more) || GrowTable(more, budget);
  }

  // Where to write a state before calling Add. Requires room.
  Word* draft() const { return &states_[static_cast<size_t>(count_) * words_]; }

  // The id of the drafted state, and whether it is new.
  std::pair<StateId, bool> Add() {
    StateId& entry = Find(draft());
    if (entry != kNone) return {entry, false};
    entry = StateId(count_++);
    return {entry, true};
  }

 private:
  static constexpr int kFirstTableBits = 6;

  bool IsCrowded(int more) const { return 2 * static_cast<size_t>(count_ + more) > table_.size(); }
  bool GrowTable(int more, Budget& budget);

  size_t Home(const Word* state) const {
    Word hash = state[0];
    for (int word = 1; word < words_; ++word) hash = Mix(hash) ^ state[word];
    return (words_ == 1 ? hash : Mix(hash)) * kHashMultiplier >> shift_;
  }

  StateId& Find(const Word* state) const {
    for (size_t place = Home(state);; place = (place + 1) & (table_.size() - 1)) {
      StateId& entry = table_[place];
      if (entry == kNone) return entry;
      const Word* other = (*this)[entry];
      int same = 0;
      while (same < words_ && other[same] == state[same]) ++same;
      if (same == words_) return entry;
    }
  }

  int words_ = 1;
  int count_ = 0;
  int shift_ = 0;
  BigVector<Word> states_;
  BigVector<StateId> table_;  // Open addressing. Its size is a power of two.
};

}  // namespace surefoot::search
