#pragma once

#include <string>

#include "client/cpp/src/mirror.h"
#include "client/cpp/src/recovery.h"
#include "surefoot/agent.h"

namespace surefoot::client {

class RunStream;

// An agent's side of one call of Think or ExecuteViaHandle.
class Run {
 public:
  // The references must outlive this. `fresh_id` is the request_id, unless `options` has one.
  Run(const Client& client, const std::string& instance, const Binding& binding, Mirror& mirror,
      const RunOptions& options, std::string fresh_id);

  // `etag` is that of the state that the mirror knows. A result brings the next one.
  absl::StatusOr<v1::RunResult> CarryOut(v1::RunMode mode, std::string& etag);

  const Attempt& attempt() const { return attempt_; }
  bool accepted() const { return accepted_; }
  // Nothing is left for recovery to do.
  bool ended_cleanly() const { return ended_cleanly_; }

 private:
  absl::StatusOr<v1::RunResult> Converse(v1::RunMode mode, std::string& etag);
  v1::AgentMessage StartMessage(const std::string& etag);
  absl::Status TakeIn(const v1::ServiceMessage& message);
  bool MayHaveNewObjects(const v1::ServiceMessage& message) const;
  void Perform(const v1::RunAction& dispatch, RunStream& stream);

  const Client& client_;
  const std::string& instance_;
  const Binding& binding_;
  Mirror& mirror_;
  const RunOptions& options_;
  Attempt attempt_;
  bool accepted_ = false;
  bool ended_cleanly_ = false;
  bool cut_short_ = false;  // The service may have stopped listening before the last report.
};

}  // namespace surefoot::client
