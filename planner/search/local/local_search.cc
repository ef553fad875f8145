#include "planner/search/local/local_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "planner/search/walk.h"

namespace surefoot::search {
namespace {

// The loss of score that annealing usually accepts, in steps of an average cost.
struct Cooling {
  double HeatAt(double progress) const { return first * std::pow(last / first, progress); }

  double first;
  double last;
};
constexpr Cooling kWhileRepairing = {1, 0.3};
// These take turns, since no one heat suits every task.
constexpr std::array<Cooling, 2> kWhileImproving = {{{0.5, 0.05}, {2, 0.05}}};
// The heat and the penalties are adjusted after this many edits.
constexpr int kEditsPerBatch = 64;

// A turn begins with new drafts: at least two, and more while they have taken under this share.
constexpr int kMostConstructions = 6;
constexpr int kConstructionsPerTurn = 4;  // One may take this part of a turn.
constexpr double kShareForConstructions = 0.4;

// Each beam is twice as wide as the last, and takes the next of these tempers.
constexpr int kFirstBeamWidth = 12;
constexpr int kMostDoublings = 12;
constexpr std::array<Potential::Temper, 3> kTempers = {{{0.5, 0.25}, {0.7, 1}, {0.4, 0.1}}};
constexpr double kMostLayersPerStep = 2;
constexpr double kLayerCost = 1.5;  // In typical costs.
// Annealing may yet make something of a plan that costs up to this many times the best.
constexpr double kBeamSlack = 1.5;

constexpr int64_t kWorkPerEdit = 80;
constexpr int64_t kWorkPerCheckedStep = 30;
// Scores that differ by a smaller share differ only by rounding.
constexpr double kRounding = 1e-9;

// What the bandit is told of an edit that is accepted. Even a change for the worse is of some use.
double RewardFor(const Draft& before, const Draft& after) {
  const double margin = kRounding * std::abs(before.score());
  if (after.score() < before.score() - margin) return 1;
  if (after.score() > before.score() + margin) return 0.3;
  return after.steps() == before.steps() ? 0 : 0.02;
}

}  // namespace

LocalSearch::LocalSearch(const Task& source, const Word* start, FlatTask task, Budget& budget)
    : source_(source),
      start_(start),
      budget_(budget),
      task_(std::move(task)),
      means_(task_),
      prices_(task_, means_, budget),
      penalties_(task_, means_, prices_),
      means_ends_(task_, means_, prices_, penalties_, random_, budget),
      editor_(source, task_, means_, prices_.routes(), random_),
      mender_(task_, means_, prices_, means_ends_, random_),
      bandit_(kEditCount * kMendingCount),
      current_(task_, prices_.routes(), penalties_),
      candidate_(task_, prices_.routes(), penalties_) {}

size_t LocalSearch::bytes() const {
  return current_.bytes() + candidate_.bytes() + prices_.bytes() + (beam_ ? beam_->bytes() : 0);
}

bool LocalSearch::Charge() {
  const int64_t work = std::exchange(work_, 0) + current_.TakeWork() + candidate_.TakeWork() +
                       prices_.TakeWork() + means_ends_.TakeWork() + editor_.TakeWork() +
                       mender_.TakeWork();
  return budget_.Spend(work) && budget_.Fits(bytes());
}

void LocalSearch::Find(int64_t effort, Result& best) {
  const int64_t start = budget_.spent();
  for (int count = 0; count < kMostConstructions; ++count) {
    const auto spent = static_cast<double>(budget_.spent() - start);
    if (count >= 2 && spent > kShareForConstructions * static_cast<double>(effort)) break;
    Construct(std::min(effort / kConstructionsPerTurn, budget_.left()));
    Offer(best);
    if (!Charge() || best.solved()) return;
    if (const Quantity bottleneck = means_ends_.TakeBottleneck(); bottleneck != kNone) {
      penalties_.Tolerate(bottleneck);
      Rescore();
    }
  }
  Repair(start + effort - budget_.spent(), best);
}

// Writes a new draft, each time in another style. It becomes the current one if it is better.
void LocalSearch::Construct(int64_t effort) {
  const int variety = constructions_ % 3;
  const MeansEnds::Style style = {.most_work = effort,
                                  .noise = constructions_ == 0 ? 0.0 : 1.0 + variety,
                                  .in_batches = variety != 2,
                                  .easiest_first = constructions_ % 2 == 1};
  ++constructions_;
  candidate_.Truncate(0);
  means_ends_.ReachGoal(candidate_, style);
  candidate_.Conclude();
  mender_.Prune(candidate_);
  if (constructions_ == 1 || candidate_.score() < current_.score() || candidate_.IsPlan()) {
    std::swap(current_, candidate_);
  }
}

// Anneals until the draft has no flaws. Those that persist grow dearer.
void LocalSearch::Repair(int64_t effort, Result& best) {
  const int64_t start = budget_.spent();
  while (true) {
    const double progress = static_cast<double>(budget_.spent() - start) /
                            static_cast<double>(std::max<int64_t>(effort, 1));
    const double heat = prices_.typical_cost() * kWhileRepairing.HeatAt(progress);
    for (int edit = 0; edit < kEditsPerBatch; ++edit) {
      if (!TryAnEdit(heat, /*allows_flaws=*/true, best) || best.solved()) return;
    }
    penalties_.Raise(current_.flaws());
    Rescore();
  }
}

void LocalSearch::RunBeam(Result& best) {
  if (!beam_) StartBeam(best);
  if (!beam_->Resume(budget_)) return;
  const std::optional<FlatSteps> plan = beam_->plan();
  beam_.reset();
  beam_cost_ = plan ? 0 : HUGE_VAL;
  if (!plan) return;
  current_.Rewrite(*plan);
  mender_.Prune(current_);
  beam_plan_ = current_.steps();
  Offer(best);
  Charge();
}

void LocalSearch::StartBeam(const Result& best) {
  Beam::Shape shape = {.width = kFirstBeamWidth << std::min(beams_, kMostDoublings),
                       .layer_cost = kLayerCost * prices_.typical_cost(),
                       .temper = kTempers[beams_ % kTempers.size()]};
  if (best.solved()) {
    const double layers = kMostLayersPerStep * static_cast<double>(best.steps.size() + 1);
    shape.layer_cost = std::max(shape.layer_cost, best.cost / layers);
    shape.bound = kBeamSlack * best.cost;
  }
  beam_.emplace(task_, means_, prices_, shape);
  ++beams_;
}

void LocalSearch::Improve(Result& best) {
  penalties_.Reset();
  const Cooling& cooling = kWhileImproving[annealings_++ % kWhileImproving.size()];
  current_.Truncate(0);
  candidate_.Truncate(0);
  if (best.cost < best_.cost) Adopt(best);
  const bool is_from_beam = beam_plan_.has_value();
  current_.Rewrite(is_from_beam ? *std::exchange(beam_plan_, std::nullopt) : best_.steps);
  least_cost_seen_ = current_.score();
  const double cost_per_step = current_.score() / std::max(current_.size(), 1);
  const auto effort = static_cast<double>(std::max<int64_t>(budget_.left(), 1));
  for (bool may_go_on = true; may_go_on;) {
    const double progress = 1 - static_cast<double>(budget_.left()) / effort;
    const double heat = cost_per_step * cooling.HeatAt(progress);
    for (int edit = 0; edit < kEditsPerBatch && may_go_on; ++edit) {
      may_go_on = TryAnEdit(heat, /*allows_flaws=*/false, best);
    }
  }
  if (is_from_beam) beam_cost_ = least_cost_seen_;
}

// One step of annealing. False means that the budget has ended.
bool LocalSearch::TryAnEdit(double heat, bool allows_flaws, Result& best) {
  const int arm = bandit_.Choose(random_);
  editor_.Apply(static_cast<Edit>(arm / kMendingCount), current_, edited_);
  const auto mending = static_cast<Mending>(arm % kMendingCount);
  const double limit = current_.score() - heat * std::log(1 - random_.Fraction());
  double reward = 0;
  if (mender_.Retake(current_, edited_, mending, limit, candidate_) &&
      (allows_flaws || candidate_.IsPlan())) {
    reward = RewardFor(current_, candidate_);
    std::swap(current_, candidate_);
    Offer(best);
  }
  work_ += kWorkPerEdit;
  budget_.CountExpansion();
  const int64_t spent = budget_.spent();
  const bool may_go_on = Charge();
  bandit_.Record(arm, reward, budget_.spent() - spent);
  return may_go_on;
}

// Takes over a plan that another search has found. Requires an empty draft.
void LocalSearch::Adopt(const Result& best) {
  const auto is_here = [&](const Position& position) {
    return current_.state()[position.variable] == position.place;
  };
  for (OperatorId source : best.steps) {
    const auto [first, end] = task_.VariantsOf(source);
    for (FlatOperatorId op = first; op < end; ++op) {
      if (std::ranges::all_of(task_.operators[op].positions, is_here) && current_.Take(op)) break;
    }
  }
  current_.Conclude();
  mender_.Prune(current_);
  best_ = {current_.steps(), best.cost};
}

// Must follow every change to the penalties of steps.
void LocalSearch::Rescore() {
  edited_ = current_.steps();
  current_.Truncate(0);
  candidate_.Truncate(0);
  current_.Rewrite(edited_);
}

// Makes the current draft the best result, if it is cheaper and the exact task takes it too.
void LocalSearch::Offer(Result& best) {
  if (!current_.IsPlan()) return;
  const double cost = current_.score();
  least_cost_seen_ = std::min(least_cost_seen_, cost);
  if (best.solved() && cost >= best.cost * (1 - kRounding)) return;
  Steps steps = current_.SpellOut();
  work_ += kWorkPerCheckedStep * std::ssize(steps);
  Walk walk(source_, start_);
  const bool applies = std::ranges::all_of(steps, [&](OperatorId op) { return walk.Take(op); });
  if (!applies || !source_.IsGoal(walk.state())) return;
  if (best.solved() && walk.cost() >= best.cost) return;
  best = {.outcome = Outcome::kSolved, .cost = walk.cost(), .steps = std::move(steps)};
  best_ = {current_.steps(), best.cost};
}

}  // namespace surefoot::search
