#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "planner/base/error.h"

namespace surefoot::server {

// Bounds the goals, given steps and plans that a server's open runs hold, by their size as
// messages. Small ones are bounded by the number of runs, and are not counted. For the loop's
// tasks.
class RunAllowance {
 public:
  // Makes `held`, which is one run's share, `bytes`. The error is OVERLOADED, and changes nothing.
  absl::Status Resize(size_t& held, size_t bytes) {
    if (bytes <= kSmallBytes) bytes = 0;
    if (total_ - held + bytes > kMostBytes) {
      return Error(v1::ERROR_REASON_OVERLOADED,
                   "too many runs with large goals or plans are open; retry later");
    }
    total_ = total_ - held + bytes;
    held = bytes;
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kSmallBytes = 64 << 10;
  static constexpr size_t kMostBytes = 128 << 20;

  size_t total_ = 0;
};

}  // namespace surefoot::server
