// The part of the run machine that tells interruptible bodies to stop.

#include <algorithm>
#include <memory>
#include <utility>

#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/rounding.h"

namespace surefoot {
namespace {

// Less than the 2 s after which another replica ends a cancelled run itself. A body that takes
// longer is in doubt only until its agent has called RecoverRun.
constexpr absl::Duration kTimeToStop = absl::Seconds(1);

}  // namespace

void TransitionBuilder::On(const Event::Cancel& /*event*/) {
  if (std::exchange(run_.cancelled, true)) return;
  const auto can_stop = [](const auto& out) { return out.second->interruptible; };
  if (std::ranges::none_of(run_.steps_out, can_stop)) return End();
  StopBodies(kRunWasCancelled);
  run_.agent_timer = SetTimer(kTimeToStop);
}

// What a step assigns or observes is stored only with its result, which is judged against the
// state before it. Until then such a value can only open a goal.
void TransitionBuilder::TakeMidStepReport(Changes report) {
  const auto is_left_to_result = [&](Slot slot) {
    return std::ranges::any_of(run_.steps_out, [&](const auto& out) {
      return FindChange(out.second->predicted, slot) != nullptr ||
             std::ranges::binary_search(out.second->observed, slot);
    });
  };
  Changes stored;
  Changes provisional;
  for (Change& change : report) {
    (is_left_to_result(change.slot) ? provisional : stored).push_back(std::move(change));
  }
  ApplyReading(std::move(stored));
  TakeInChanges();
  if (provisional.empty()) return;
  RoundToState(state(), provisional);
  State seen = state();
  seen.Apply(provisional);
  JudgeOpenings({.before = state(), .after = seen, .changes = provisional});
}

// If so, a new plan would only begin them again.
bool TransitionBuilder::BodiesWillReach(const Goal& goal, const State& from) const {
  if (run_.steps_out.empty()) return false;
  State after = from;
  for (const auto& [step, dispatch] : run_.steps_out) after.Apply(Predict(dispatch->call, from));
  return Holds(goal, after);
}

void TransitionBuilder::StopBodies(const std::string& reason) {
  for (auto& [step, dispatch] : run_.steps_out) {
    if (!dispatch->interruptible || !dispatch->stop_reason.empty()) continue;
    auto told = std::make_shared<Dispatch>(*dispatch);
    told->stop_reason = Clipped(reason, kMaxMessageBytes);
    // Not by Send: an agent cannot take in changes while its body runs.
    v1::StopAction& message = *out_.messages.emplace_back().mutable_stop_action();
    message.set_step(step);
    message.set_reason(told->stop_reason);
    dispatch = std::move(told);
  }
}

}  // namespace surefoot
