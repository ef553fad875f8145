#pragma once

#include <vector>

#include "planner/semantics/state.h"

namespace surefoot {

// Counts a run's misses: failed bodies, and those that left an assigned variable wrongly
// unchanged. A call that has missed `max_attempts` times is left out of later plans.
class Misses {
 public:
  void Count(const Call& call, const Role& role);

  // Notes a body that succeeded while the variables in `unmoved` kept their values. Its effect
  // may only show in the next measurement, so the verdict waits for that.
  void Suspect(const Call& call, Changes unmoved);
  // Counts the suspects that `state` does not clear.
  void JudgeSuspects(const State& state);

  const std::vector<Call>& given_up() const { return given_up_; }

 private:
  struct Suspicion {
    Call call;
    Changes unmoved;
  };

  std::vector<Suspicion> suspects_;
  std::vector<Call> missed_;  // Once for each miss.
  std::vector<Call> given_up_;
};

}  // namespace surefoot
