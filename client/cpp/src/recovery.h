#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "client/cpp/src/mirror.h"
#include "surefoot/client.h"

namespace surefoot::client {

// What an agent knows of one of its runs.
struct Attempt {
  // Empty if the caller chose it: then another process may be using it too.
  std::string own_request_id;
  // Empty until the service has accepted the run, and in a replay.
  std::string run_id;
  // The last step whose body was begun. Any later one certainly never ran.
  int last_body = 0;
  // That body's result, without its state, until the service has acknowledged it.
  std::optional<v1::ActionResult> unacknowledged;
};

using DoubtHook = std::function<v1::Resolution(const v1::Doubt&)>;

// Puts right what runs that ended abruptly left behind.
class Recovery {
 public:
  // The mirror must outlive this.
  Recovery(const Client& client, std::string instance, Mirror& mirror);

  void Abandon(Attempt attempt);
  // No run may start until Settle has succeeded.
  bool needed() const { return needed_; }

  // Ends the agent's dead runs, delivers the result that it kept, resolves as not run the
  // dispatches that never reached it, puts other blocking doubts to the hook, and loads the state.
  // Safe to repeat after an error.
  absl::Status Settle(const DoubtHook& hook);

 private:
  const Attempt* FindAttempt(const std::string& run_id, const std::string& request_id) const;
  absl::Status EndOwnRuns();
  absl::Status TraceResult(const v1::Instance& instance);
  std::optional<v1::ResolveStepRequest> Answer(const v1::Doubt& doubt, const DoubtHook& hook);
  absl::Status Deliver(v1::ResolveStepRequest answer, const v1::Doubt& doubt) const;

  Client client_;
  std::string instance_;
  Mirror& mirror_;
  // The latest is last. A few are kept, as a Start that was held up may arrive after Settle.
  std::deque<Attempt> abandoned_;
  bool needed_ = false;
  // The mirror's open report is the one that the latest attempt sent last.
  bool report_is_from_run_ = false;
};

}  // namespace surefoot::client
