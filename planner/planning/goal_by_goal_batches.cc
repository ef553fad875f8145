// The part of GoalByGoal that takes many goals, a batch at a time.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "planner/planning/goal_by_goal.h"

namespace surefoot::search {
namespace {

constexpr int kSmallestBatch = 8;
constexpr int64_t kBatchEffortPerGoal = 200'000;
// With less than this to spare, it is not worth compiling a task for a goal that has failed.
constexpr int64_t kLeastSpare = 100'000;

// Batches double for as long as that makes each goal noticeably cheaper, as when they share a trip.
class BatchSize {
 public:
  int get() const { return size_; }

  void NoteSuccess(double cost_per_goal) {
    constexpr double kNoticeable = 0.98;
    if (is_settled_) return;
    const bool pays = cost_per_goal < kNoticeable * cost_per_goal_;
    cost_per_goal_ = cost_per_goal;
    is_settled_ = !pays || size_ == kLargestBatch;
    if (!pays) size_ = std::max(size_ / 2, kSmallestBatch);
    if (!is_settled_) size_ *= 2;
  }
  void NoteFailure() {
    size_ = std::max(size_ / 2, kSmallestBatch);
    is_settled_ = true;
  }

 private:
  int size_ = kSmallestBatch;
  double cost_per_goal_ = HUGE_VAL;
  bool is_settled_ = false;
};

}  // namespace

bool GoalByGoal::KeepLeadingBatches() {
  batches_.emplace(request_, ambition_, budget_);
  for (BatchSize size; next_ < goals_.size();) {
    const size_t first = next_;
    if (const std::optional<double> cost = KeepBatch(TakeBatch(size.get()))) {
      size.NoteSuccess(*cost / size.get());
      continue;
    }
    next_ = first;
    if (size.get() == kSmallestBatch) return false;
    size.NoteFailure();
  }
  return true;
}

void GoalByGoal::DecideTheRest(int64_t spare) {
  spare_ = spare;
  while (next_ < goals_.size()) {
    const std::vector<GoalVerdict*> batch = TakeBatch(kSmallestBatch);
    if (KeepBatch(batch)) continue;
    for (GoalVerdict* const& one : batch) {
      if (batch.size() == 1 || !KeepBatch({&one, 1})) SeekSparingly(*one);
    }
  }
  KeepThoseReachedByChance();
}

// The next goals, such that all may be kept and up to `size` need steps. It defers on the way.
std::vector<GoalVerdict*> GoalByGoal::TakeBatch(int size) {
  const Model& model = request_.model();
  std::vector<GoalVerdict*> batch;
  int places = places_;
  for (int open = 0; next_ < goals_.size() && open < size; ++next_) {
    GoalVerdict& verdict = goals_[next_];
    if (!IsSought(verdict.verdict)) continue;
    if (verdict.takes_a_place() && places <= 0) {
      if (places_ > 0) break;  // If some of the batch fail, it has a place after all.
      verdict.Reset(Verdict::kDeferred);
    } else if (verdict.verdict != Verdict::kUnreachable) {
      const bool holds = model.Holds(model.goals[verdict.goal], end_);
      if (verdict.takes_a_place()) --places;
      if (!holds) ++open;
      batch.push_back(&verdict);
    }
  }
  return batch;
}

// Returns the cost of its steps, if all are kept.
std::optional<double> GoalByGoal::KeepBatch(std::span<GoalVerdict* const> batch) {
  if (newly_undecided_) Spare([&] { Restrict(*std::exchange(newly_undecided_, std::nullopt)); });
  GoalSet goals;
  for (const GoalVerdict* verdict : batch) goals.push_back(verdict->goal);
  const Batches::Plan plan = {calls_, end_, banned_};
  std::optional<CallSequence> steps;
  {
    const int64_t open = std::min<int64_t>(std::ssize(goals), kLargestBatch);
    const Budget::Share share(budget_, kBatchEffortPerGoal * open);
    steps = batches_->Extend(plan, goals, Batches::Calls::kOwn);
  }
  if (!steps && spare_ > kLeastSpare) {
    const int64_t before = spare_;
    Spare([&] { steps = batches_->Extend(plan, goals, Batches::Calls::kAll); });
    if (steps) spare_ = before;
  }
  if (!steps) return std::nullopt;
  const Model& model = request_.model();
  double cost = 0;
  for (const CallId call : *steps) {
    const auto read = [&](Var variable) { return end_[variable]; };
    cost += model.formulas.Evaluate(model.costs[call], read).as_number();
    Append({call});
  }
  cost_of_batches_ += cost;
  for (GoalVerdict* verdict : batch) {
    Keep(*verdict);
    batches_->Protect(verdict->goal);
  }
  return cost;
}

void GoalByGoal::SeekSparingly(GoalVerdict& verdict) {
  if (spare_ <= kLeastSpare || budget_.interrupted()) {
    return verdict.Reset(Verdict::kLimitReached,
                         budget_.interrupted() ? budget_.limit() : Limit::kEffort);
  }
  Spare([&] { Seek(verdict); });
  if (IsKept(verdict.verdict)) batches_->Protect(verdict.goal);
}

// Lets `work` have a part of the spare effort. It takes time by the size of the whole model, which
// no search is charged for.
void GoalByGoal::Spare(absl::FunctionRef<void()> work) {
  const int64_t before = budget_.spent();
  {
    const Budget::Share share(budget_, spare_ / 4);
    work();
  }
  spare_ -= budget_.spent() - before + ModelSize();
}

}  // namespace surefoot::search
