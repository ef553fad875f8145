#include "planner/search/algorithms/lookahead.h"

#include <algorithm>

namespace surefoot::search {
namespace {

// Keeps one lookahead well under a millisecond, whatever the plan.
constexpr int64_t kMostWork = 400'000;
constexpr size_t kMostCandidates = 12;
// Steps are looked at only this far past the last that applies.
constexpr int kHorizon = 64;
// The cheapest repair is chosen among this many steps.
constexpr int kRepairHorizon = 16;
// After a run of more repetitions than this, the rest of the relaxed plan is too far out of date.
constexpr int kLongRun = 4;

}  // namespace

void Lookahead::Follow(const Word* start, std::span<const RelaxedPlan::Step> plan) {
  std::copy_n(start, task_.words, state_.begin());
  steps_.clear();
  pending_.assign(plan.begin(), plan.end());
  won_.clear();
  std::ranges::stable_sort(pending_, {}, [](const RelaxedPlan::Step& step) {
    return std::pair(step.depth, step.repetitions);
  });
  while (work_ < kMostWork && !task_.IsGoal(end())) {
    int next = ChooseReady();
    if (next == kNone) next = Repair();
    if (next == kNone) return;
    const RelaxedPlan::Step step = pending_[next];
    pending_.erase(pending_.begin() + next);
    std::erase_if(won_, [&](Fact test) {
      return std::ranges::binary_search(task_.preconditions[step.rule], test);
    });
    if (!task_.IsTest(step.purpose)) {
      Take(step);
    } else if (TakeUnlessItUndoes(step) && step.repetitions > kLongRun) {
      return;
    }
  }
}

// A pending step that applies: if possible, the cheapest that leaves the others applicable.
int Lookahead::ChooseReady() {
  ready_.clear();
  int next = 0;
  for (; next < std::ssize(pending_) && (ready_.empty() || next < ready_.back() + kHorizon);
       ++next) {
    if (!task_.Satisfies(end(), pending_[next].rule)) continue;
    if (task_.Holds(pending_[next].purpose, end())) {
      pending_.erase(pending_.begin() + next--);
    } else {
      ready_.push_back(next);
    }
  }
  work_ += 4 * next;
  std::ranges::stable_sort(
      ready_, {}, [&](int step) { return task_.fixed_costs[task_.owners[pending_[step].rule]]; });
  for (int candidate : std::span(ready_).first(std::min(ready_.size(), kMostCandidates))) {
    const OperatorId op = task_.owners[pending_[candidate].rule];
    task_.Apply(op, end(), trial_.data());
    work_ += task_.words + task_.extra_step_work + 2 * std::ssize(ready_);
    const bool harmless = std::ranges::all_of(ready_, [&](int other) {
      const RuleId rule = pending_[other].rule;
      return task_.owners[rule] == op || task_.Satisfies(trial_.data(), rule);
    });
    if (harmless) return candidate;
  }
  return ready_.empty() ? kNone : ready_[0];
}

// Gives a pending step another rule, which applies and serves the same purpose.
int Lookahead::Repair() {
  int repaired = kNone;
  RuleId cheapest = kNone;
  const auto cost = [&](RuleId rule) { return task_.fixed_costs[task_.owners[rule]]; };
  for (int next = 0;
       next < std::ssize(pending_) && (repaired == kNone || next < repaired + kRepairHorizon);
       ++next) {
    const Fact purpose = pending_[next].purpose;
    if (task_.Holds(purpose, end())) continue;
    work_ += 2 * std::ssize(task_.achievers[purpose]);
    for (const Achiever& way : task_.achievers[purpose]) {
      if (way.amount != 0 || !task_.Satisfies(end(), way.rule)) continue;
      if (cheapest != kNone && cost(cheapest) <= cost(way.rule)) continue;
      cheapest = way.rule;
      repaired = next;
    }
  }
  if (repaired != kNone) pending_[repaired] = {cheapest, pending_[repaired].purpose, 1, 0};
  return repaired;
}

bool Lookahead::TakeUnlessItUndoes(const RelaxedPlan::Step& step) {
  const size_t length = steps_.size();
  saved_ = state_;
  Take(step);
  work_ += task_.words + 4 * std::ssize(won_);
  const auto holds = [&](Fact test) { return task_.Holds(test, end()); };
  if (!std::ranges::all_of(won_, holds)) {
    state_.swap(saved_);
    steps_.resize(length);
    return false;
  }
  if (holds(step.purpose)) won_.push_back(step.purpose);
  return true;
}

void Lookahead::Take(const RelaxedPlan::Step& step) {
  const OperatorId op = task_.owners[step.rule];
  for (int left = step.repetitions; left > 0 && work_ < kMostWork; --left) {
    task_.Apply(op, end(), trial_.data());
    state_.swap(trial_);
    steps_.push_back(op);
    work_ += 20 + task_.words + task_.extra_step_work;
    if (task_.Holds(step.purpose, end()) || !task_.Satisfies(end(), step.rule)) return;
  }
}

}  // namespace surefoot::search
