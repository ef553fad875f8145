// Solves the definitions of derived facts on demand, for just the entries that a question leads to.
//
// With false below unknown and unknown below true, a recursive definition only rises as the entries
// of its own stratum do. So each starts false, and is evaluated again when one that it has read
// rises, which can happen twice. The call stack grows with the strata, and not with the entries.

#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "planner/base/id.h"
#include "planner/expressions/scalar.h"

namespace surefoot {

template <typename Key>
class LeastFixpoint {
 public:
  // `evaluate` gives the value of an entry's definition, and reads other entries by calling Get
  // again. Those must be of the same stratum or of a lower one.
  Scalar Get(const Key& key, int stratum, absl::FunctionRef<Scalar(const Key&)> evaluate) {
    const auto [place, is_new] = by_key_.try_emplace(key, nullptr);
    if (is_new) place->second = &entries_.emplace_back(Entry{key});
    Entry& entry = *place->second;
    const size_t outer_pending = pending_.size();
    if (is_new) pending_.push_back(&entry);
    if (stratum == stratum_) {
      if (!entry.value.is_true()) entry.readers.push_back(reader_);
    } else if (is_new) {
      Solve(stratum, outer_pending, evaluate);
    }
    return entry.value;
  }

 private:
  struct Entry {
    Key key;
    Scalar value = Scalar::Bool(false);
    bool is_pending = true;
    absl::InlinedVector<Entry*, 2> readers;  // Since its value last rose.
  };

  // Evaluates until only the first `outer_pending` are left, which are of higher strata.
  void Solve(int stratum, size_t outer_pending, absl::FunctionRef<Scalar(const Key&)> evaluate) {
    const int outer_stratum = std::exchange(stratum_, stratum);
    Entry* const outer_reader = reader_;
    while (pending_.size() > outer_pending) {
      Entry& entry = *pending_.back();
      pending_.pop_back();
      entry.is_pending = false;
      reader_ = &entry;
      Raise(entry, evaluate(entry.key));
    }
    stratum_ = outer_stratum;
    reader_ = outer_reader;
  }

  void Raise(Entry& entry, Scalar value) {
    const Scalar before = std::exchange(entry.value, value);
    if (entry.readers.empty()) return;
    if (before.known() == value.known() && before.is_true() == value.is_true()) return;
    for (Entry* const reader : entry.readers) {
      if (reader->is_pending || reader->value.is_true()) continue;
      reader->is_pending = true;
      pending_.push_back(reader);
    }
    entry.readers.clear();
  }

  std::deque<Entry> entries_;
  absl::flat_hash_map<Key, Entry*> by_key_;
  std::vector<Entry*> pending_;
  int stratum_ = kNone;      // That is being solved.
  Entry* reader_ = nullptr;  // That is being evaluated.
};

}  // namespace surefoot
