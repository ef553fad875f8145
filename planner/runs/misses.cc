#include "planner/runs/misses.h"

#include <algorithm>
#include <utility>

namespace surefoot {

void Misses::Count(const Call& call, const Role& role) {
  if (std::ranges::find(given_up_, call) != given_up_.end()) return;
  missed_.push_back(call);
  if (std::ranges::count(missed_, call) >= role.actions[call.action].max_attempts) {
    std::erase(missed_, call);
    given_up_.push_back(call);
  }
}

void Misses::Suspect(const Call& call, Changes unmoved) {
  if (!unmoved.empty()) suspects_.push_back({call, std::move(unmoved)});
}

void Misses::JudgeSuspects(const State& state) {
  const auto still_there = [&](const Change& old) { return state.Get(old.slot) == old.value; };
  for (const Suspicion& suspect : std::exchange(suspects_, {})) {
    if (std::ranges::any_of(suspect.unmoved, still_there)) {
      Count(suspect.call, state.world().role());
    }
  }
}

}  // namespace surefoot
