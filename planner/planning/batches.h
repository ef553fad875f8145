// Extends a plan by a few goals at a time, where `each` has made very many.
//
// A batch gets a small model of its own, without the calls that are about other goals' objects. So
// its time does not depend on how many goals there are. Its failure proves nothing.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "planner/compile/model/role_index.h"
#include "planner/planning/attempt.h"
#include "planner/planning/own_calls.h"

namespace surefoot::search {

// The most goals that need steps in one search. Its time for each grows with their number.
inline constexpr int kLargestBatch = 128;

class Batches {
 public:
  // A plan so far. It must outlive the calls to which it is given.
  struct Plan {
    const CallSequence& calls;
    const Valuation& end;
    std::span<const CallId> banned;  // Ascending.
  };
  enum class Calls : uint8_t { kOwn, kAll };

  // The arguments must outlive this.
  Batches(const Request& request, Ambition ambition, Budget& budget);

  // From now on, extensions must leave the goal true.
  void Protect(int goal) { is_protected_[goal] = true; }
  // Steps to follow the plan, after which `goals` hold, and the protected ones still do. It spends
  // from the budget's current share.
  std::optional<CallSequence> Extend(const Plan& plan, const GoalSet& goals, Calls calls);

 private:
  void CatchUp(const CallSequence& calls);
  void Take(CallId call, State& state) const;
  std::optional<CallSequence> SearchOwnCalls(const GoalSet& goals, std::span<const CallId> banned);
  std::optional<CallSequence> SearchAllCalls(const GoalSet& goals, const Plan& plan);
  void Tidy(Attempt& attempt);
  GoalSet BrokenBy(const CallSequence& calls, const GoalSet& batch) const;

  const Request& request_;
  const Model& model_;
  const Ambition ambition_;
  Budget& budget_;
  const OwnCalls own_calls_;
  const RoleIndex index_;
  const Lists<int> goals_reading_;  // By variable.
  std::vector<bool> is_protected_;  // By goal.

  int batches_since_saving_ = 0;

  State start_;
  CallSequence taken_;
  State end_;  // After those.
};

}  // namespace surefoot::search
