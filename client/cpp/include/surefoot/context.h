#pragma once

#include <functional>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "surefoot/v1/stream.pb.h"
#include "surefoot/value.h"

namespace surefoot::client {

// What a body knows about its step. Valid until the body has ended.
class Context {
 public:
  // `wait_for_end` waits up to the given time, and says whether the run has ended.
  Context(const v1::RunAction& dispatch, const std::string& instance, const std::string& run_id,
          std::function<bool(absl::Duration)> wait_for_end)
      : dispatch_(dispatch),
        instance_(instance),
        run_id_(run_id),
        wait_for_end_(std::move(wait_for_end)) {}

  const std::string& instance() const { return instance_; }
  const std::string& run_id() const { return run_id_; }
  const std::string& action() const { return dispatch_.action(); }
  const google::protobuf::RepeatedPtrField<std::string>& arguments() const {
    return dispatch_.arguments();
  }
  // Pass it to whatever the body calls, so that a repeat can be recognised.
  const std::string& idempotency_key() const { return dispatch_.idempotency_key(); }
  // What the postcondition expects the body to assign.
  const State& predicted() const { return dispatch_.predicted(); }

  bool interruptible() const { return dispatch_.interruptible(); }

  // The run was cancelled or stopped, or timed out; or the service is out of reach for good. A body
  // that sees this may stop early with an error, which leaves its step in doubt; OK still means
  // that it did its work. Both may be called from any thread.
  //
  // An interruptible body also sees it when a critical goal opens. If it then returns a plain
  // error, or OK with its work undone, its step is STOPPED. On the body's own thread, these two
  // also report what Agent::Wake announces.
  bool cancelled() const { return wait_for_end_(absl::ZeroDuration()); }
  bool WaitForCancellation(absl::Duration timeout) const { return wait_for_end_(timeout); }

  // Up to 64 KiB, kept in the step's result.
  void set_output(std::string output) { output_ = std::move(output); }
  const std::string& output() const { return output_; }

 private:
  const v1::RunAction& dispatch_;
  const std::string& instance_;
  const std::string& run_id_;
  std::function<bool(absl::Duration)> wait_for_end_;
  std::string output_;
};

}  // namespace surefoot::client
