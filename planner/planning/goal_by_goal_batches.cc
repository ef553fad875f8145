// The part of GoalByGoal that takes many goals, a batch at a time.

#include <algorithm>

#include "planner/planning/goal_by_goal.h"

namespace surefoot::search {
namespace {

constexpr int kBatchGoals = 8;  // That need steps.
constexpr int64_t kBatchEffortPerGoal = 500'000;
// With less than this to spare, it is not worth compiling a task for a goal that has failed.
constexpr int64_t kLeastSpare = 100'000;

}  // namespace

void GoalByGoal::DecideInBatches(int64_t spare) {
  Batches batches(request_, budget_);
  spare_ = spare;
  for (std::span<GoalVerdict> rest = goals_; !rest.empty();) {
    const std::vector<GoalVerdict*> batch = TakeBatch(rest);
    if (KeepBatch(batch, batches)) continue;
    for (GoalVerdict* const& verdict : batch) {
      if (batch.size() == 1 || !KeepBatch({&verdict, 1}, batches)) SeekSparingly(*verdict, batches);
    }
  }
  KeepThoseReachedByChance();
}

// The next goals, such that all may be kept. It settles those that need no search.
std::vector<GoalVerdict*> GoalByGoal::TakeBatch(std::span<GoalVerdict>& rest) {
  const Model& model = request_.model();
  std::vector<GoalVerdict*> batch;
  int places = places_;
  for (int open = 0; !rest.empty() && open < kBatchGoals; rest = rest.subspan(1)) {
    GoalVerdict& verdict = rest.front();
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

bool GoalByGoal::KeepBatch(std::span<GoalVerdict* const> batch, Batches& batches) {
  if (newly_undecided_) Spare([&] { Restrict(*std::exchange(newly_undecided_, std::nullopt)); });
  GoalSet goals;
  for (const GoalVerdict* verdict : batch) goals.push_back(verdict->goal);
  const Batches::Plan plan = {calls_, end_, banned_};
  std::optional<CallSequence> steps;
  {
    const int64_t open = std::min<int64_t>(std::ssize(goals), kBatchGoals);
    const Budget::Share share(budget_, kBatchEffortPerGoal * open);
    steps = batches.Extend(plan, goals, Batches::Calls::kOwn);
  }
  if (!steps && spare_ > kLeastSpare) {
    const int64_t before = spare_;
    Spare([&] { steps = batches.Extend(plan, goals, Batches::Calls::kAll); });
    if (steps) spare_ = before;
  }
  if (!steps) return false;
  Append(*steps);
  for (GoalVerdict* verdict : batch) {
    Keep(*verdict);
    batches.Protect(verdict->goal);
  }
  return true;
}

void GoalByGoal::SeekSparingly(GoalVerdict& verdict, Batches& batches) {
  if (spare_ <= kLeastSpare || budget_.interrupted()) {
    return verdict.Reset(Verdict::kLimitReached,
                         budget_.interrupted() ? budget_.limit() : Limit::kEffort);
  }
  Spare([&] { Seek(verdict); });
  if (IsKept(verdict.verdict)) batches.Protect(verdict.goal);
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
