#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "server/runs/live_run.h"

namespace surefoot::server {

// The runs that are open on this server. For the loop's tasks.
class OpenRuns {
 public:
  OpenRuns(const RunContext& context, Metrics& metrics) : context_(context), metrics_(metrics) {}

  // Takes a new channel, unless there are too many or the server is stopping: then it closes the
  // channel, and returns null.
  std::shared_ptr<LiveRun> Open(std::shared_ptr<RunChannel> channel, v1::RunMode mode);
  // How many more it would take.
  int room() const;
  // Null if the run is not open here.
  std::shared_ptr<LiveRun> Find(const std::string& id) const;

  // Refuses new runs, gives the bodies that are out the grace time to finish, and ends every run.
  // Then calls `done`.
  void Drain(absl::AnyInvocable<void()> done);

 private:
  void Remove(const std::string& id);
  std::vector<std::shared_ptr<LiveRun>> All() const;

  const RunContext& context_;
  Metrics& metrics_;
  RunAllowance allowance_;
  std::map<std::string, std::shared_ptr<LiveRun>> runs_;
  bool draining_ = false;
  absl::AnyInvocable<void()> drained_;
};

absl::Status ShuttingDown();

}  // namespace surefoot::server
