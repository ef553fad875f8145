// The landmarks that LM-cut has found for the states of one search.
//
// They would take several times the memory of the states, so little is said twice. Equal
// landmarks are kept once, and a state's record has only those that its parent lacked. The
// others are its ancestors', less any that a step on the way has used.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/base/big_vector.h"
#include "planner/base/marks.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

class LandmarkStore {
 public:
  using Landmark = int;
  using Record = int;

  explicit LandmarkStore(int operator_count) : used_(operator_count) {}

  // `charges` has what the landmark takes from each member's cost, or is empty if that is `value`.
  Landmark Add(int64_t value, std::span<const OperatorId> members, std::span<const int> charges);

  // Records a state that `step` leads to from that of `parent`. Both are kNone for a state that
  // inherits nothing.
  Record Remember(Record parent, OperatorId step, std::span<const Landmark> fresh);

  // For the state that `step` leads to, or the recorded one if that is kNone: takes the charges
  // of the landmarks that it inherits from `costs`, and returns their value. Adds to `work`.
  int64_t Inherit(Record record, OperatorId step, std::vector<int>& costs, int64_t& work);

  // Invalidates every id and record.
  void Clear();
  size_t bytes() const { return landmarks_.bytes() + recent_.bytes() + records_.bytes(); }

 private:
  Marks used_;  // By operator.
  // Each is a header, then the members, then any charges.
  BigVector<int> landmarks_;
  // By hash: the last landmark that had it. A collision only means that one is kept twice.
  BigVector<Landmark> recent_;
  size_t count_ = 0;
  // Each is the parent, the step, a count, and then that many landmarks.
  BigVector<int> records_;
};

}  // namespace surefoot::search
