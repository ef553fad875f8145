#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "client/cpp/src/recovery.h"
#include "client/cpp/src/work.h"
#include "surefoot/agent.h"

namespace surefoot::client {

// An agent's side of one run.
class Run {
 public:
  // `earlier` has the steps that were executed before an outage. All must outlive this.
  Run(Bound& bound, v1::RunMode mode, const RunOptions& options,
      std::span<const v1::StepResult> earlier = {});

  // Takes up the channel that the service has assigned or, with none, opens one. `etag` is that of
  // the state that the mirror knows, and a result brings the next one.
  absl::StatusOr<v1::RunResult> CarryOut(std::shared_ptr<Channel> channel, std::string& etag);

  const Attempt& attempt() const { return attempt_; }
  bool accepted() const { return accepted_; }
  // Nothing is left for recovery to do.
  bool ended_cleanly() const { return ended_cleanly_; }
  // Those that the service has told of.
  const std::vector<v1::StepResult>& steps() const { return steps_; }
  // Once it has been cut and recovered, another run would be the same as going on.
  bool MayBeFollowed() const;
  // The row for a result that only recovery delivered, in a run that may be followed.
  std::optional<v1::StepResult> RecoveredStep() const;

 private:
  v1::AgentFrame StartFrame(const std::string& etag) const;
  absl::StatusOr<v1::RunResult> Converse(Channel& channel, std::string& etag);
  absl::Status TakeIn(const v1::ServiceMessage& message);
  absl::Status Measure(Channel& channel);
  absl::Status Perform(Channel& channel);
  v1::ActionResult CallBody(Channel& channel);
  void ReportWakes(Channel& channel, absl::Duration timeout, const std::stop_token& cancellation);
  void Hold(absl::Duration deadline, const std::stop_token& done,
            std::stop_source& cancellation) const;

  Bound& bound_;
  const v1::RunMode mode_;
  const RunOptions& options_;
  const std::span<const v1::StepResult> earlier_;
  Attempt attempt_;
  v1::RunAction dispatch_;  // The latest.
  std::vector<v1::StepResult> steps_;
  bool accepted_ = false;
  bool ended_cleanly_ = true;
  bool cut_short_ = false;  // The service may have stopped listening before the last report.
};

}  // namespace surefoot::client
