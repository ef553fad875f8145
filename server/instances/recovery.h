// Ending a run that its own server cannot end: it has crashed, lost its store, or does not answer.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/instances/context.h"
#include "server/instances/operation.h"

namespace surefoot::server {

// Whether the instance has a stored run that no server drives.
bool IsAbandoned(const InstanceView& view, const std::string& self);

// The part of an operation that rebuilds the instance's live run from its records, and has the run
// machine end it: as cancelled if that was asked for, and otherwise as interrupted.
class RunRecovery {
 public:
  explicit RunRecovery(const ServerContext& context) : context_(context) {}

  void Prepare(const Instance& instance, Operation::Done done);
  absl::StatusOr<Decision> Decide(const Instance& instance,
                                  const absl::Status& cause = ServerLost()) const;

 private:
  static absl::Status ServerLost();

  const ServerContext& context_;
  std::optional<Run> run_;
};

// An operation that does just that.
std::unique_ptr<Operation> MakeRecovery(const ServerContext& context);

}  // namespace surefoot::server
