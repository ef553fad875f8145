#include "server/runs/maintain_pacer.h"

#include <algorithm>
#include <utility>

#include "planner/base/error.h"
#include "planner/base/times.h"

namespace surefoot::server {
namespace {

// To ask again is harmless when no body ran, so an obstacle that is gone is noticed soon.
constexpr absl::Duration kLongestAfterError = absl::Seconds(5);
// Needs that make each other active would otherwise spin, if their bodies take no time.
constexpr absl::Duration kShortestRound = absl::Milliseconds(10);
constexpr int kFreeRepeats = 3;
constexpr size_t kMostRecentCalls = 4'096;
constexpr double kJitter = 0.2;
// As good as for ever, and safe to add to a time.
constexpr absl::Duration kLongest = absl::Hours(24 * 365);

absl::Duration Given(bool has, const google::protobuf::Duration& value, absl::Duration otherwise) {
  return has ? std::min(ReadDuration(value), kLongest) : otherwise;
}

}  // namespace

absl::StatusOr<MaintainPacer> MaintainPacer::Create(const v1::Maintain& request) {
  MaintainPacer pacer;
  pacer.period_ = Given(request.has_period(), request.period(), absl::Seconds(5));
  pacer.first_ = Given(request.has_backoff(), request.backoff(), absl::Seconds(1));
  pacer.most_ = Given(request.has_max_backoff(), request.max_backoff(), absl::Seconds(60));
  if (std::min({pacer.period_, pacer.first_, pacer.most_}) <= absl::ZeroDuration()) {
    return Error(v1::ERROR_REASON_INVALID_REQUEST,
                 "`period`, `backoff` and `max_backoff` must be positive");
  }
  return pacer;
}

MaintainPacer::Next MaintainPacer::After(const MaintainedRun& run, double chance) {
  const auto pause = [&](absl::Duration length) {
    return Next{Next::Kind::kPause, length * (1 - kJitter * chance)};
  };
  const Next rest = {Next::Kind::kRest, period_};
  if (run.has_result) errors_ = {};
  if (run.has_result && run.failure == v1::FAILURE_WAITING) return rest;
  if (run.has_result && run.failure == v1::FAILURE_UNSPECIFIED) {
    failures_ = {};
    goal_was_broken_ = false;
    const bool goes_on = run.left_goals && !run.calls.empty();
    if (run.has_needs) {
      const absl::Duration left = kShortestRound - (run.end - run.start);
      return goes_on ? pause(std::max(left, absl::ZeroDuration())) : rest;
    }
    const absl::Duration length = PauseForRepeats(run);
    return goes_on || length > absl::ZeroDuration() ? pause(length) : rest;
  }
  // A long step may be cut short any number of times, and that is no storm.
  if (run.stopped_body && run.end - run.start >= first_) goal_was_broken_ = false;
  if (run.failure == v1::FAILURE_GOAL_BROKEN && !std::exchange(goal_was_broken_, true)) {
    return pause(absl::ZeroDuration());
  }
  if (!run.calls.empty()) return pause(failures_.Take(first_, most_));
  return run.has_result ? rest : pause(errors_.Take(first_, std::min(most_, kLongestAfterError)));
}

absl::Duration MaintainPacer::Backoff::Take(absl::Duration first, absl::Duration most) {
  last = std::min(std::max(first, 2 * last), most);
  return last;
}

absl::Duration MaintainPacer::PauseForRepeats(const MaintainedRun& run) {
  if (run.calls.empty()) return absl::ZeroDuration();
  if (run.start - calm_since_ >= first_ || recent_calls_.size() > kMostRecentCalls) {
    recent_calls_.clear();
    repeated_runs_ = 0;
    repeats_ = {};
  }
  const size_t known = recent_calls_.size();
  recent_calls_.insert(run.calls.begin(), run.calls.end());
  const bool repeated = recent_calls_.size() == known;
  if (repeated) ++repeated_runs_;
  const absl::Duration length = repeated && repeated_runs_ > kFreeRepeats
                                    ? repeats_.Take(first_, most_)
                                    : absl::ZeroDuration();
  calm_since_ = run.end + length;
  return length;
}

}  // namespace surefoot::server
