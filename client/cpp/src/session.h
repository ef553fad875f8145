#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "client/cpp/src/recovery.h"
#include "client/cpp/src/run.h"
#include "surefoot/agent.h"

namespace surefoot::client {

// The runs of an object that is bound to an instance, and recovery between them. One thread at a
// time. A result's state is left for FillState, as most callers do not want it.
class Session {
 public:
  Session(Client client, std::shared_ptr<const v1::Role> role, Binding binding)
      : bound_(std::move(client), std::move(role), std::move(binding)) {}

  // These two come before everything else, in this order.
  State TakeInitial() { return bound_.mirror.TakeInitial(); }
  absl::Status Load(const v1::Instance& instance);

  // Follows a run that was cut with another, where that is the same as going on.
  absl::StatusOr<v1::RunResult> RunThroughOutages(v1::RunMode mode, const RunOptions& options);
  // One run, on the assigned channel if there is one. If a doubt refuses it, the hook is asked, and
  // it is tried once more.
  absl::StatusOr<v1::RunResult> RunUnblocked(v1::RunMode mode, const RunOptions& options,
                                             const std::shared_ptr<Channel>& assigned,
                                             std::span<const v1::StepResult> earlier = {});
  // A worker's run, which leaves doubts for the service to give out.
  absl::StatusOr<v1::RunResult> RunAssigned(const RunOptions& options,
                                            const std::shared_ptr<Channel>& assigned);
  void FillState(v1::RunResult& result) const;

  absl::StatusOr<v1::Plan> Plan(const v1::PlanOptions& options, const State& what_if,
                                const std::stop_token& stop);
  absl::StatusOr<v1::Instance> Refresh();
  absl::Status ChangeObjects(const Objects& added, const std::vector<std::string>& removed);

  Bound& bound() { return bound_; }
  // The service has yet to hear what became of a body.
  bool owes_result() const { return abandoned_ && abandoned_->last_body > 0; }

 private:
  absl::StatusOr<v1::RunResult> CarryOutLatest(const std::shared_ptr<Channel>& assigned);

  Bound bound_;
  std::string etag_;
  std::optional<Run> latest_;  // Of use only within the call that began it.
  // A run that ended abruptly. No other starts until it has been recovered.
  std::optional<Attempt> abandoned_;
};

}  // namespace surefoot::client
