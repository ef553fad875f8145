#include "planner/planning/outside_help.h"

#include <algorithm>

#include "planner/compile/task/relevance.h"
#include "planner/planning/own_calls.h"

namespace surefoot::search {

OutsideHelp::OutsideHelp(const Reformulation& problem)
    : problem_(problem), kept_as_(problem.goals().size(), kNone) {
  for (const GoalVerdict& one : problem.plan().goals) {
    if (IsKept(one.verdict) && !one.is_stand_in) kept_as_[problem.OwnerOf(one.goal)] = one.goal;
  }
  for (const PlannedStep& step : problem.plan().steps) {
    if (problem.role()->OriginOf(step.call.action)) continue;
    for (const auto& [slot, value] : step.assumed) {
      arrivals_.push_back({problem.compiled()->Find(step.call), slot});
      if (!slot.is_entry()) {
        unkeyed_.push_back(slot);
        continue;
      }
      for (const ObjectId key : problem.state().world().KeysOf(slot))
        entries_of_[key].push_back(slot);
    }
  }
}

std::vector<Slot> OutsideHelp::For(int goal, Budget& budget) const {
  const int own = kept_as_[goal];
  if (own == kNone || arrivals_.empty()) return {};
  const Goal& ground = problem_.goals()[own];
  // Relevance takes time by the size of the whole model.
  const bool is_one_of_many = std::ssize(kept_as_) > kManyGoals && !ground.objects.empty();
  std::vector<Slot> slots = is_one_of_many ? ByObjects(ground) : std::vector<Slot>();
  if (slots.empty()) slots = ByRelevance(own, budget);
  // Parcels that share a courier are all relevant to each other, but wait for their own labels.
  const World& world = problem_.state().world();
  const auto is_anothers = [&](Slot slot) {
    return slot.is_entry() && ConcernOf(ground, world.KeysOf(slot), world) == Concern::kAnothers;
  };
  if (!std::ranges::all_of(slots, is_anothers)) std::erase_if(slots, is_anothers);
  SortUnique(slots);
  return slots;
}

std::vector<Slot> OutsideHelp::ByObjects(const Goal& goal) const {
  std::vector<Slot> slots = unkeyed_;
  for (const ObjectId object : goal.objects) {
    const auto entries = entries_of_.find(object);
    if (entries == entries_of_.end()) continue;
    slots.insert(slots.end(), entries->second.begin(), entries->second.end());
  }
  return slots;
}

std::vector<Slot> OutsideHelp::ByRelevance(int goal, Budget& budget) const {
  const std::vector<CallId> relevant =
      FindRelevance(problem_.compiled()->model(), {&goal, 1}, {}, budget).calls;
  std::vector<Slot> own;
  std::vector<Slot> others;
  for (const auto& [call, slot] : arrivals_) {
    (std::ranges::binary_search(relevant, call) ? own : others).push_back(slot);
  }
  // With none of its own, it gains by what comes from outside for a higher goal.
  return own.empty() ? others : own;
}

}  // namespace surefoot::search
