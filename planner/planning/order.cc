#include "planner/planning/order.h"

#include <algorithm>
#include <ranges>

#include "planner/base/small_array.h"

namespace surefoot::search {
namespace {

struct RankedStep {
  bool operator<(const RankedStep& other) const {
    return rank != other.rank ? rank < other.rank : call < other.call;
  }
  int rank;
  CallId call;
};

bool Feeds(const Model& model, CallId writer, CallId user) {
  const std::span<const Var> assigned = model.assigns[writer];
  bool feeds = false;
  const auto check = [&](Var variable) { feeds |= std::ranges::binary_search(assigned, variable); };
  model.ForEachRead(user, check);
  std::ranges::for_each(model.assigns[user], check);
  return feeds;
}

bool AreTied(const Model& model, CallId a, CallId b) {
  const Footprint& first = model.footprints[a];
  const Footprint& second = model.footprints[b];
  if (((first.assigned & second.touched) | (second.assigned & first.touched)) == 0) return false;
  return std::ssize(model.variables) <= kWordBits || Feeds(model, a, b) || Feeds(model, b, a);
}

// A step has the best rank of the planned goals that read what it, or a later step tied to it,
// assigns.
void RankSteps(const Model& model, std::span<const GoalVerdict> goals,
               std::span<RankedStep> steps) {
  // For each variable, the best rank among what comes later and reads or assigns it.
  struct Later {
    int touching;
    int assigning;
  };
  const int unranked = std::ssize(goals);
  const SmallArray<Later, 64> later(model.variables.size());
  std::fill_n(later.data(), model.variables.size(), Later{unranked, unranked});
  for (int rank = unranked - 1; rank >= 0; --rank) {
    if (goals[rank].verdict != Verdict::kPlanned) continue;
    for (Var variable : model.goal_reads[goals[rank].goal]) later[variable].touching = rank;
  }
  for (auto& step : std::views::reverse(steps)) {
    int rank = unranked;
    for (Var variable : model.assigns[step.call]) rank = std::min(rank, later[variable].touching);
    model.ForEachRead(step.call, [&](Var read) { rank = std::min(rank, later[read].assigning); });
    for (Var variable : model.assigns[step.call]) later[variable] = {rank, rank};
    model.ForEachRead(
        step.call, [&](Var read) { later[read].touching = std::min(later[read].touching, rank); });
    step.rank = rank;
  }
}

}  // namespace

void OrderSteps(const Model& model, std::span<const GoalVerdict> goals, std::span<CallId> calls,
                Budget& budget) {
  const size_t length = calls.size();
  // With one goal, steps that are as declared stay so.
  if (length < 2 || (goals.size() == 1 && std::ranges::is_sorted(calls))) return;
  const SmallArray<RankedStep, 32> steps(length);
  for (size_t step = 0; step < length; ++step) steps[step] = {0, calls[step]};
  // Every step is there for some goal, so with one goal all have its rank.
  if (goals.size() > 1) RankSteps(model, goals, {steps.data(), length});

  // Each step in turn moves ahead of the first one that it should precede and is free to. That
  // gives the same order as always taking next the best step that is free to go.
  for (size_t next = 1; next < length; ++next) {
    const RankedStep step = steps[next];
    size_t place = next;
    size_t free = next;
    for (; free > 0 && !AreTied(model, steps[free - 1].call, step.call); --free) {
      if (step < steps[free - 1]) place = free - 1;
    }
    std::copy_backward(&steps[place], &steps[next], &steps[next] + 1);
    steps[place] = step;
    if (!budget.Continue(static_cast<int64_t>(next - free))) break;
  }
  for (size_t step = 0; step < length; ++step) calls[step] = steps[step].call;
}

}  // namespace surefoot::search
