#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/any_invocable.h"
#include "server/services/rpc.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::server {

struct Backend;
class LiveRun;

// The run streams that are open on this server. For the loop's tasks.
class OpenRuns {
 public:
  explicit OpenRuns(Backend& backend) : backend_(backend) {}

  // Takes a new stream, unless there are too many or the server is stopping.
  void Open(RpcPtr rpc, v1::RunMode mode);
  // Null if the run is not open here.
  std::shared_ptr<LiveRun> Find(const std::string& id) const;
  void Remove(const std::string& id);

  // Refuses new runs, gives the bodies that are out the grace time to finish, and ends every run.
  // Then calls `done`.
  void Drain(absl::AnyInvocable<void()> done);

 private:
  std::vector<std::shared_ptr<LiveRun>> All() const;

  Backend& backend_;
  absl::flat_hash_map<std::string, std::shared_ptr<LiveRun>> runs_;
  bool draining_ = false;
  absl::AnyInvocable<void()> drained_;
};

absl::Status ShuttingDown();

}  // namespace surefoot::server
