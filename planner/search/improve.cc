#include "planner/search/improve.h"

#include <algorithm>
#include <cmath>

#include "planner/search/portfolio.h"

namespace surefoot::search {
namespace {

// A proof is *near* if this many times the effort that A* has had may be enough, and *in sight* if
// this many times all the effort so far may.
constexpr int64_t kNear = 3;
constexpr int64_t kInSight = 30;

class Improver {
 public:
  Improver(Portfolio& portfolio, Result& result)
      : portfolio_(portfolio), forecast_(portfolio.forecast()), result_(result) {}

  void Tidy() {
    const auto spent = static_cast<double>(portfolio_.budget().spent());
    const double effort =
        std::max(spent, kTidyingPerStep * std::min(steps(), kMostStepsWorthTidying));
    portfolio_.Take(Search::kAnnealing, std::min(effort, kMostTidying), result_);
  }

  void WhileItPays(bool may_be_far_off) {
    double annealing = kFirstAnnealing;
    while (MayGoOn()) {
      const bool proves = ShouldProve();
      if (proves) {
        const int64_t turn = std::max(forecast_.effort(), kLeastProofTurn);
        portfolio_.Take(Search::kAStar, std::min(turn, kProofAllowance - forecast_.effort()),
                        result_);
        if (portfolio_.is_boolean() ||
            forecast_.MayProve(result_.cost, kNear * forecast_.effort())) {
          continue;
        }
      }
      if (!HasStalled() && HasEffortLeftForAnnealing()) {
        annealing = std::min(annealing, kLongestAnnealingPerStep * steps());
        may_be_far_off |= local_effort_ > kAnnealingBeforeBeam && fruitless_effort_ == 0;
        SearchLocally(annealing, /*with_beam=*/may_be_far_off && DoesBeamPay());
        annealing *= 2;
      } else if (!proves) {
        return;
      }
    }
  }

  void UntilProven() {
    for (double turn = kFirstLongTurn; MayGoOn(); turn *= kLongTurnGrowth) {
      portfolio_.Take(Search::kAStar, turn, result_);
      const bool has_stalled = fruitless_effort_ > kLongPatience;
      if (has_stalled && !portfolio_.can_prove()) return;
      const double annealing = kLongestAnnealingPerStep * steps();
      for (double left = turn * LocalShare(has_stalled); left > 0 && MayGoOn(); left -= annealing) {
        SearchLocally(std::min(left, annealing), /*with_beam=*/!portfolio_.is_boolean());
      }
    }
  }

 private:
  double steps() const { return std::max<double>(1, static_cast<double>(result_.steps.size())); }
  bool MayGoOn() const { return !result_.optimal && portfolio_.budget().Spend(0); }

  // The bound of a boolean task, or of a tiny plan, may stand still until the very end. So they get
  // no forecast.
  bool ShouldProve() const {
    if (!portfolio_.can_prove() || forecast_.effort() >= kProofAllowance) return false;
    if (steps() <= kTinyPlan) return true;
    const bool is_early = forecast_.effort() < kEarlyEffort;
    const int64_t hope = steps() <= kShortPlan && is_early ? kHopeForShortPlans : 1;
    return portfolio_.is_boolean() || forecast_.MayProve(result_.cost, hope * kProofAllowance);
  }

  bool DoesBeamPay() const {
    return !portfolio_.is_boolean() && portfolio_.beam_cost() <= kBeamTolerance * result_.cost;
  }

  bool HasStalled() const {
    return fruitless_edits_ > kPatienceInEdits * std::sqrt(steps()) ||
           fruitless_effort_ > kPatience;
  }

  // However long the plan took to find, it gets a few turns.
  bool HasEffortLeftForAnnealing() const {
    return portfolio_.budget().spent() < kMostWhileItPays || 10 * local_effort_ < kMostWhileItPays;
  }

  double LocalShare(bool has_stalled) const {
    if (has_stalled || portfolio_.is_boolean()) return kLeastShare;
    const bool is_in_sight =
        portfolio_.can_prove() &&
        forecast_.MayProve(result_.cost, kInSight * portfolio_.budget().spent());
    return is_in_sight ? kShareWithProofInSight : kShareWithNoProofInSight;
  }

  // A turn counts in full even if the task is too large for local search to start.
  void SearchLocally(double effort, bool with_beam) {
    const double cost = result_.cost;
    const Budget& budget = portfolio_.budget();
    const int64_t spent = budget.spent();
    const int64_t edits = budget.expanded();
    if (with_beam && MayGoOn()) portfolio_.Take(Search::kBeam, effort, result_);
    if (MayGoOn()) portfolio_.Take(Search::kAnnealing, effort, result_);
    effort = std::max(effort, static_cast<double>(budget.spent() - spent));
    local_effort_ += effort;
    fruitless_effort_ += effort;
    fruitless_edits_ += static_cast<double>(budget.expanded() - edits);
    if (result_.cost < cost * (1 - kNoticeableSaving)) fruitless_effort_ = fruitless_edits_ = 0;
  }

  Portfolio& portfolio_;
  const ProofForecast& forecast_;
  Result& result_;
  double local_effort_ = 0;
  // Of local search, since its last noticeable saving.
  double fruitless_effort_ = 0;
  double fruitless_edits_ = 0;
};

}  // namespace

void Improve(Portfolio& portfolio, Ambition ambition, bool was_hard, Result& result) {
  portfolio.Dismiss(Search::kGreedy);
  Improver improver(portfolio, result);
  if (ambition == Ambition::kTidy && !portfolio.is_boolean()) improver.Tidy();
  if (ambition >= Ambition::kWhileItPays) improver.WhileItPays(was_hard);
  if (ambition == Ambition::kLeastCost) improver.UntilProven();
}

}  // namespace surefoot::search
