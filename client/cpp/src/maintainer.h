#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "client/cpp/src/session.h"
#include "surefoot/agent.h"

namespace surefoot::client {

// The loop behind Agent::Maintain.
class Maintainer {
 public:
  // The session must outlive this.
  explicit Maintainer(Session& session) : session_(session) {}

  absl::Status Maintain(const MaintainOptions& options);
  // From any thread.
  void Wake();

 private:
  // Waits for a reason to think again. An error means that the watch broke.
  absl::Status Idle(absl::Duration period, const std::stop_token& stop);
  void Sleep(absl::Duration pause, const std::stop_token& stop);
  void Watch(const std::stop_token& stop);

  Session& session_;
  std::mutex mutex_;
  std::condition_variable_any signal_;
  bool woken_ = false;
  State seen_;  // What the watch has brought since Idle last looked.
  absl::Status watch_error_;
  std::jthread watcher_;
};

}  // namespace surefoot::client
