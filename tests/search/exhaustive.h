// The slow and obvious planner that the real one is checked against. It uses nothing from
// planner/search: it visits every state, through the functions that define what a step means.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/semantics/state.h"

namespace surefoot {

// The slots that the call observes, and that are unknown.
std::vector<Slot> StillToObserve(const Call& call, const State& state);

// Takes the step and returns its cost, if a plan may use it in `state`. What it observes gets the
// `answers`, and stays unknown without one.
std::optional<double> TakeStep(const Call& call, State& state,
                               std::span<const Change> answers = {});

// The states that the step may lead to, with every answer. An int is observed from 0 to 4.
std::vector<State> OutcomesOf(const Call& call, const State& state);

class Exhaustive {
 public:
  struct Reached {
    State state;
    double cost;
    unsigned goals;  // A bit for each of the role's goals that holds.
  };

  // Visits the cheapest states first, and no more than `most_states` of them.
  Exhaustive(const State& start, std::span<const Call> excluded, size_t most_states);

  // Whether every reachable state was visited.
  bool complete() const { return complete_; }
  const std::vector<Reached>& reached() const { return reached_; }
  // The least cost of reaching all of `goals`, if a visited state does.
  std::optional<double> LeastCost(unsigned goals) const;

 private:
  std::vector<Reached> reached_;
  bool complete_ = true;
};

}  // namespace surefoot
