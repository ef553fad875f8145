// Counts the facts that every plan must make true, and that the way to a state has not yet, or
// must again (Richter and Westphal, 2010). Unlike a relaxed plan, the count notices progress
// that is made at the price of moving away from something else.

#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/budget.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

class LandmarkCount {
 public:
  // Finds the landmarks of the task from `start`; or none, if the budget ends first.
  LandmarkCount(const Task& task, const Word* start, Budget& budget);

  // The length of a set of landmarks.
  int words() const { return WordsFor(std::ssize(facts_)); }
  int size() const { return std::ssize(facts_); }

  // Adds to `reached` the landmarks that hold in the state, and returns how many remain.
  int Advance(const Word* state, Word* reached);

 private:
  const Task& task_;
  std::vector<Fact> facts_;  // By landmark.
  std::vector<Word> goals_;
  Lists<int> needs_;  // By landmark: those that hold just before it does.
  std::vector<Word> holding_;
  std::vector<Word> wanted_;
};

}  // namespace surefoot::search
