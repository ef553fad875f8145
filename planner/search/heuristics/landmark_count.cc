#include "planner/search/heuristics/landmark_count.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

namespace surefoot::search {
namespace {

// Labels are kept short, or a long chain would take quadratic time. The landmarks of landmarks
// make up most of what is lost.
constexpr size_t kLongestLabel = 32;

// Labels each fact with facts that come before it in every relaxed plan (Zhu and Givan, 2003).
class Labeller {
 public:
  Labeller(const Task& task, const Word* start)
      : task_(task),
        labels_(task.fact_count()),
        reached_(task.fact_count()),
        queued_(task.fact_count()),
        counted_(task.fact_count()) {
    missing_.reserve(task.rule_count());
    for (RuleId rule(0); rule < task.rule_count(); ++rule) {
      missing_.push_back(std::ssize(task.preconditions[rule]));
    }
    Observation seen;
    task.Observe(start, seen);
    for (Fact fact : seen.holding) {
      reached_[fact] = true;
      Enqueue(fact);
    }
    initial_ = reached_;
  }

  bool Run(Budget& budget) {
    for (; !queue_.empty(); queue_.pop_front()) {
      const Fact fact = queue_.front();
      queued_[fact] = false;
      const bool first_time = !counted_[fact];
      counted_[fact] = true;
      for (RuleId rule : task_.triggers[fact]) {
        if (first_time) --missing_[rule];
        if (missing_[rule] > 0) continue;
        for (Fact added : task_.adds[rule]) Offer(rule, added);
        for (const Push& push : task_.pushes[rule]) Offer(rule, push.fact);
      }
      if (!budget.Spend(5 + 8 * std::ssize(task_.triggers[fact]))) return false;
    }
    return true;
  }

  const std::vector<Fact>& label(Fact fact) const { return labels_[fact]; }

  // What every rule that can be the first to reach the fact needs.
  std::vector<Fact> NeededFirst(Fact fact) const {
    std::vector<Fact> shared;
    bool first = true;
    for (const Achiever& way : task_.achievers[fact]) {
      if (initial_[fact] || missing_[way.rule] > 0 || ComesBefore(fact, way.rule)) continue;
      const std::span<const Fact> needs = task_.preconditions[way.rule];
      if (std::exchange(first, false)) shared.assign(needs.begin(), needs.end());
      std::erase_if(shared, [&](Fact one) { return !std::ranges::binary_search(needs, one); });
    }
    return shared;
  }

 private:
  void Enqueue(Fact fact) {
    if (!queued_[fact]) queue_.push_back(fact);
    queued_[fact] = true;
  }

  bool ComesBefore(Fact fact, RuleId rule) const {
    return std::ranges::any_of(task_.preconditions[rule], [&](Fact need) {
      return need == fact || std::ranges::binary_search(labels_[need], fact);
    });
  }

  void Offer(RuleId rule, Fact fact) {
    std::vector<Fact>& label = labels_[fact];
    if (reached_[fact]) {
      if (std::erase_if(label, [&](Fact one) { return !ComesBefore(one, rule); }) > 0)
        Enqueue(fact);
      return;
    }
    const std::span<const Fact> needs = task_.preconditions[rule];
    label.assign(needs.begin(), needs.end());
    for (Fact need : needs) {
      if (label.size() > kLongestLabel) break;
      label.insert(label.end(), labels_[need].begin(), labels_[need].end());
    }
    SortUnique(label);
    if (label.size() > 2 * kLongestLabel) label.assign(needs.begin(), needs.end());
    reached_[fact] = true;
    Enqueue(fact);
  }

  const Task& task_;
  std::vector<std::vector<Fact>> labels_;  // Each is ascending.
  std::vector<int> missing_;               // By rule.
  std::vector<bool> reached_;
  std::vector<bool> initial_;
  std::vector<bool> queued_;
  std::vector<bool> counted_;
  std::deque<Fact> queue_;
};

}  // namespace

LandmarkCount::LandmarkCount(const Task& task, const Word* start, Budget& budget) : task_(task) {
  Labeller labeller(task, start);
  if (!labeller.Run(budget)) return;
  std::vector<int> landmark_of(task.fact_count(), kNone);
  const auto number = [&](Fact fact) {
    if (landmark_of[fact] == kNone) {
      landmark_of[fact] = size();
      facts_.push_back(fact);
    }
    return landmark_of[fact];
  };
  for (Fact fact : task.preconditions[task.goal_rule()]) number(fact);
  const int goal_count = size();
  for (int landmark = 0; landmark < size(); ++landmark) {
    const Fact fact = facts_[landmark];
    std::ranges::for_each(labeller.label(fact), number);
    std::vector<int> needs;
    for (Fact needed : labeller.NeededFirst(fact)) needs.push_back(number(needed));
    needs_.Append(needs);
  }
  goals_.resize(words());
  holding_.resize(words());
  for (int goal = 0; goal < goal_count; ++goal) goals_[WordOf(goal)] |= BitOf(goal);
}

int LandmarkCount::Advance(const Word* state, Word* reached) {
  std::ranges::fill(holding_, 0);
  wanted_ = goals_;
  for (int landmark = 0; landmark < size(); ++landmark) {
    const Fact fact = facts_[landmark];
    if (task_.IsStored(fact) ? HasBit(state, fact) : task_.Holds(fact, state)) {
      holding_[WordOf(landmark)] |= BitOf(landmark);
    } else if (!HasBit(reached, landmark)) {
      wanted_[WordOf(landmark)] |= BitOf(landmark);
      for (int need : needs_[landmark]) wanted_[WordOf(need)] |= BitOf(need);
    }
  }
  int count = 0;
  for (int word = 0; word < words(); ++word) {
    reached[word] |= holding_[word];
    count += std::popcount(wanted_[word] & ~holding_[word]);
  }
  return count;
}

}  // namespace surefoot::search
