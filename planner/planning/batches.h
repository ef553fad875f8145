// Extends a plan by a few goals at a time, where `each` has made very many.
//
// A batch gets a small model of its own, without the calls that are about other goals' objects. So
// its time does not depend on how many goals there are. Its failure proves nothing.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/compile/model/role_index.h"
#include "planner/planning/request.h"

namespace surefoot::search {

// More open goals of `each` than this are *many*.
inline constexpr int kManyGoals = 32;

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
  Batches(const Request& request, Budget& budget);

  // From now on, extensions must leave the goal true.
  void Protect(int goal) { is_protected_[goal] = true; }
  // Steps to follow the plan, after which `goals` hold, and the protected ones still do. It spends
  // from the budget's current share.
  std::optional<CallSequence> Extend(const Plan& plan, const GoalSet& goals, Calls calls);

 private:
  void CatchUp(const CallSequence& calls);
  void Take(CallId call, State& state) const;
  std::vector<Call> CallsFor(const GoalSet& goals, std::span<const CallId> banned) const;
  std::optional<CallSequence> SearchOwnCalls(const GoalSet& goals, std::span<const CallId> banned);
  std::optional<CallSequence> SearchAllCalls(const GoalSet& goals, const Plan& plan);
  GoalSet BrokenBy(const CallSequence& calls, const GoalSet& batch) const;

  const Request& request_;
  const Model& model_;
  Budget& budget_;
  const RoleIndex index_;
  const Lists<int> goals_reading_;  // By variable.
  std::vector<bool> is_protected_;  // By goal.

  // For each object of a goal, if its type has many: the calls in which it is the first such.
  absl::flat_hash_map<ObjectId, std::vector<CallId>> calls_about_;
  std::vector<CallId> shared_calls_;  // The others.

  State start_;
  CallSequence taken_;
  State end_;  // After those.
};

}  // namespace surefoot::search
