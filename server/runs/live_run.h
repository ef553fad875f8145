#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/runs/run.h"
#include "server/catalog/searches.h"
#include "server/instances/instances.h"
#include "server/instances/role_change.h"
#include "server/runs/channel.h"
#include "server/runs/run_allowance.h"
#include "server/runs/run_state.h"

namespace surefoot::server {

struct RunContext {
  const ServerContext& server;
  Instances& instances;
  const RoleChanges& role_changes;
  Searches& searches;
};

// Connects one agent's channel to the run machine. Every event is an operation on the run's
// instance: the machine decides, the store commits, and only then does the run move on and the
// agent hear of it. For the loop's tasks.
class LiveRun final : public std::enable_shared_from_this<LiveRun>, private InstanceWatcher {
 public:
  using Done = absl::AnyInvocable<void(const absl::Status&)>;

  // `closed` is called once, when the channel has been closed.
  LiveRun(const RunContext& context, RunAllowance& allowance, std::shared_ptr<RunChannel> channel,
          v1::RunMode mode, std::string id, absl::AnyInvocable<void()> closed);

  // Starts to wait for Start.
  void Open();

  // Gives the machine an event from outside, such as Changed. `done` is called once that has been
  // dealt with, with the store's error if it could not be recorded.
  void Submit(Event::Kind event, Done done = nullptr);

  // Like Submit of Event::Cancel, but `done` waits for a body that is given time to stop.
  void Cancel(Done done);

  // Like Submit of these events, but they also close a channel whose Start has not come.
  void WindDown(const absl::Status& cause);
  void Interrupt(const absl::Status& cause);

 private:
  class RunOperation;
  class Starting;
  class Advancing;

  void Listen();
  void OnMessage(absl::StatusOr<std::unique_ptr<v1::AgentMessage>> message);
  void OnFirstMessage(v1::AgentMessage message);
  void OnChange(const InstancePtr& now) override;
  // Says why, if the run is no longer this server's to drive.
  absl::Status CheckStillOurs(const InstancePtr& instance) const;
  absl::Status CheckUnclaimed(const Instance& instance) const;
  void CarryOut(Transition& transition, Mailbox& mailbox);
  void UpdateTimers(const Transition& transition);
  void Plan(PlanOrder order);
  void Close(const absl::Status& status, Mailbox* mailbox = nullptr);

  const RunContext& context_;
  EventLoop& loop_;
  RunAllowance& allowance_;
  const std::shared_ptr<RunChannel> channel_;
  const v1::RunMode mode_;
  const std::string id_;
  absl::AnyInvocable<void()> on_closed_;
  std::vector<Done> awaiting_end_;
  std::atomic<bool> closed_ = false;  // Workers read it.

  EventLoop::Timer start_timer_;
  std::optional<std::string> instance_;  // Its name, once Start has come.

  // As of the last stored transition. Only the operation in hand changes them, in its Finish.
  std::optional<Run> run_;
  std::optional<RunState> state_;
  absl::InlinedVector<std::pair<TimerId, EventLoop::Timer>, 2> timers_;
  std::atomic<bool> has_large_plan_ = false;
  size_t start_bytes_ = 0;  // Of its goals and given steps.
  size_t held_bytes_ = 0;   // Its share of the allowance.
};

}  // namespace surefoot::server
