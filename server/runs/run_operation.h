#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "server/runs/live_run.h"

namespace surefoot::server {

// What the operations of a live run share: taking one transition from decision to effect.
class LiveRun::RunOperation : public Operation {
 public:
  explicit RunOperation(std::shared_ptr<LiveRun> live) : live_(std::move(live)) {}

  void Answer(const InstanceView& view) override;
  Weight answer_weight() const override { return answer_weight_; }

 protected:
  // Of evaluating the instance's guards, or writing out its state.
  static Weight WeightOf(const Instance& instance);

  // Has the machine take the event, and says what to store.
  absl::StatusOr<Decision> Take(const Run& run, RunState state, std::span<const Slot> changed,
                                const Event& event);
  // For Finish. If there is a transition and it was stored, the run moves on to it.
  void Conclude(Mailbox& mailbox, const absl::Status& status);

  const std::shared_ptr<LiveRun> live_;
  std::optional<Transition> transition_;
  Weight answer_weight_ = Weight::kLight;

 private:
  std::optional<RunState> state_;  // After the transition.
  bool wrote_ = false;             // Or tried to.
};

}  // namespace surefoot::server
