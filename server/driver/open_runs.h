#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/any_invocable.h"
#include "server/driver/rpc.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::server {

struct Driver;
class LiveRun;

// The run streams that are open on this server. For the loop's tasks.
class OpenRuns {
 public:
  explicit OpenRuns(Driver& driver) : driver_(driver) {}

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

  Driver& driver_;
  absl::flat_hash_map<std::string, std::shared_ptr<LiveRun>> runs_;
  bool draining_ = false;
  absl::AnyInvocable<void()> drained_;
};

absl::Status ShuttingDown();

}  // namespace surefoot::server
