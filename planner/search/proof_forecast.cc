#include "planner/search/proof_forecast.h"

#include <algorithm>
#include <cmath>

namespace surefoot::search {
namespace {

// The rise is measured over the last few turns.
constexpr size_t kSamples = 3;
// A bound moves in jumps, so one that stands still is taken to rise by this share of the cost.
constexpr double kLeastRise = 0.01;
// It hopes for a steeper rise by this factor, and the more so the further ahead it looks.
constexpr double kOptimism = 1.5;
constexpr double kOptimismPerDoubling = 0.25;

}  // namespace

void ProofForecast::Note(int64_t effort, double lower_bound) {
  effort_ += effort;
  history_.push_back({std::log2(static_cast<double>(effort_) + 1), lower_bound});
}

bool ProofForecast::MayProve(double cost, int64_t allowance) const {
  if (effort_ >= allowance) return false;
  if (history_.size() < kSamples) return true;
  const Sample& now = history_.back();
  const Sample& then = history_[history_.size() - kSamples];
  const double rise = (now.lower_bound - then.lower_bound) / (now.doublings - then.doublings);
  const double doublings_left = std::log2(static_cast<double>(allowance)) - now.doublings;
  const double hoped_rise =
      std::max(kLeastRise * cost, rise) * (kOptimism + kOptimismPerDoubling * doublings_left);
  return now.lower_bound + hoped_rise * doublings_left >= cost;
}

}  // namespace surefoot::search
