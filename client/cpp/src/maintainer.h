#pragma once

#include <memory>
#include <mutex>

#include "client/cpp/src/session.h"
#include "surefoot/agent.h"

namespace surefoot::client {

// The loop behind Agent::Maintain. The service says when each run is due.
class Maintainer {
 public:
  // The session must outlive this.
  explicit Maintainer(Session& session) : session_(session) {}

  absl::Status Maintain(const MaintainOptions& options);
  // From any thread.
  void Wake();

 private:
  std::shared_ptr<Channel> Subscribe(const MaintainOptions& options);
  // Gives the error that ended the subscription.
  absl::Status Follow(Channel& subscription, const MaintainOptions& options);

  Session& session_;
  std::mutex mutex_;
  std::shared_ptr<Channel> subscription_;
};

}  // namespace surefoot::client
