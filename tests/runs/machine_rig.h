// One instance with the run machine and the real planner, on a clock that only the test moves.
// The test plays the agent.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "planner/runs/doubts.h"
#include "planner/runs/run.h"

namespace surefoot::testing {

class MachineRig {
 public:
  explicit MachineRig(const std::string& role_yaml);

  // Each of these goes on until the run needs the agent or time, or has ended.
  void Start(const v1::Start& start, v1::RunMode mode = v1::RUN_MODE_THINK, bool served = false);
  void Send(const v1::AgentMessage& message);
  void Take(Event::Kind event);
  // As UpdateInstance does.
  void Update(const StateMap& report);
  // Requires a doubt, and resolves the oldest.
  void Resolve(v1::ResolveStepRequest request);
  void Retry();
  // Moves the clock to the timer of a run that is waiting, and fires it.
  void Wake();
  void Pass(absl::Duration time) { now_ += time; }
  // Between runs. Values pass by name.
  void ChangeRole(const std::string& role_yaml);

  Run::Phase phase() const { return run_ ? run_->phase : Run::Phase::kEnded; }
  const v1::RunAction& body_out() const { return body_out_; }
  absl::Time now() const { return now_; }
  absl::Time wake_time() const { return wake_time_; }
  const State& state() const { return *state_; }
  const Value& Get(const std::string& name) const;
  const Memory& memory() const { return memory_; }
  const std::vector<KeptDoubt>& doubts() const { return doubts_; }
  // Of the last run that ended.
  const Ending& ending() const { return ending_; }
  const v1::RunResult& result() const { return result_; }
  int writes() const { return writes_; }

  // Sees each message, once its transition is stored.
  std::function<void(const v1::ServiceMessage&)> on_message;

 private:
  void Store(const Transition& transition);
  void StoreDoubts(const RunRecords& records);

  std::unique_ptr<Planner> planner_;
  std::optional<State> state_;
  Memory memory_;
  std::vector<KeptDoubt> doubts_;
  absl::Time now_ = absl::FromUnixSeconds(1'700'000'000);
  int runs_ = 0;
  int writes_ = 0;

  std::optional<Run> run_;
  std::optional<State> previous_;  // As the run's last transition left it.
  std::vector<Slot> changed_;
  bool disturbed_ = false;
  absl::Time wake_time_;
  v1::RunAction body_out_;
  Ending ending_;
  v1::RunResult result_;
};

}  // namespace surefoot::testing
