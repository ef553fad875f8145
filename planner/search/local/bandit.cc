#include "planner/search/local/bandit.h"

#include <algorithm>

namespace surefoot::search {
namespace {

constexpr int kChoicesPerWeighing = 100;
// Until it has a record, an arm is taken to have earned a reward of 1 at the average rate, and to
// take this much work a try.
constexpr double kUsualWork = 300;

}  // namespace

int Bandit::Choose(Random& random) {
  if (--until_reweighing_ < 0) Reweigh();
  const double drawn = random.Fraction() * cumulative_odds_.back();
  const auto chosen = std::upper_bound(cumulative_odds_.begin(), cumulative_odds_.end() - 1, drawn);
  return static_cast<int>(chosen - cumulative_odds_.begin());
}

void Bandit::Record(int arm, double reward, int64_t work) {
  arms_[arm].tries += 1;
  arms_[arm].work += static_cast<double>(work);
  arms_[arm].reward += reward;
}

void Bandit::Reweigh() {
  until_reweighing_ = kChoicesPerWeighing;
  double all_reward = 1;
  double all_work = 3 * kUsualWork;
  for (const Arm& arm : arms_) {
    all_reward += arm.reward;
    all_work += arm.work;
  }
  double total = 0;
  for (size_t i = 0; i < arms_.size(); ++i) {
    const Arm& arm = arms_[i];
    const double reward_per_work = (arm.reward + 1) / (arm.work + all_work / all_reward);
    const double work_per_try = (arm.work + kUsualWork) / (arm.tries + 1);
    total += reward_per_work / work_per_try;
    cumulative_odds_[i] = total;
  }
}

}  // namespace surefoot::search
