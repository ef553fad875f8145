#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/runs/run.h"
#include "planner/runs/standing.h"

namespace surefoot::cli {

// What a server would store of one instance, and its live run.
class SimulatedInstance {
 public:
  SimulatedInstance(State state, absl::Time now);

  const State& state() const { return state_; }
  // Null between runs.
  const Run* run() const { return run_ ? &*run_ : nullptr; }
  // As a live run leaves it hidden.
  StandingPtr StandingAt(absl::Time now) const;

  // The parts of UpdateInstance.
  absl::Status AddObjects(const ObjectsByType& objects, absl::Time now);
  void Update(Changes changes, absl::Time now);
  absl::Status RemoveObjects(std::span<const std::string> names, absl::Time now);

  // Requires no live run. The first event must be Event::Begin.
  absl::Status Open(const v1::Start& start, v1::RunMode mode, bool served, absl::Time now);
  // Requires a live run. Stores the transition, and returns it for the rest to be carried out.
  Transition Take(const Event& event);

 private:
  void Store(const Transition& transition);
  void Forget(const v1::Doubt& doubt);

  State state_;
  Memory memory_;
  std::vector<KeptDoubt> doubts_;
  StandingPtr standing_;
  int runs_ = 0;

  std::optional<Run> run_;
  State seen_by_run_;          // As its last transition left it.
  std::vector<Slot> updated_;  // Since then.
};

}  // namespace surefoot::cli
