#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "surefoot/v1/work.pb.h"

namespace surefoot::server {

// How one run under a Maintain went.
struct MaintainedRun {
  absl::Duration start;  // These two on a clock that never goes back.
  absl::Duration end;
  bool has_result = false;  // If not, it ended with an error.
  v1::Failure failure = v1::FAILURE_UNSPECIFIED;
  bool left_goals = false;  // One was deferred, or became active after the last plan.
  bool has_needs = false;   // Some goal has a `when`, and so is meant to come back.
  bool stopped_body = false;
  std::vector<size_t> calls;  // A hash of each call whose body it began.
};

// Decides the pauses between those runs, as the comment on Maintain describes them. It has no
// clock.
class MaintainPacer {
 public:
  // The error is INVALID_REQUEST.
  static absl::StatusOr<MaintainPacer> Create(const v1::Maintain& request);

  struct Next {
    enum class Kind : uint8_t {
      kRest,   // News cuts it short.
      kPause,  // Nothing does.
    };
    Kind kind = Kind::kRest;
    absl::Duration length;
  };

  // `chance` is from 0 to 1.
  Next After(const MaintainedRun& run, double chance);

 private:
  // Pauses that double.
  struct Backoff {
    absl::Duration Take(absl::Duration first, absl::Duration most);

    absl::Duration last;
  };

  absl::Duration PauseForRepeats(const MaintainedRun& run);

  absl::Duration period_;
  absl::Duration first_;
  absl::Duration most_;

  Backoff errors_;
  Backoff failures_;
  bool goal_was_broken_ = false;

  // Of runs that succeed and are undone at once, as by a service that starts and dies.
  Backoff repeats_;
  absl::flat_hash_set<size_t> recent_calls_;
  int repeated_runs_ = 0;
  absl::Duration calm_since_ = -absl::InfiniteDuration();
};

}  // namespace surefoot::server
