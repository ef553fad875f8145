#include "planner/planning/order.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <ranges>
#include <tuple>
#include <utility>
#include <vector>

#include "planner/base/small_array.h"

namespace surefoot::search {
namespace {

// Up to here, insertion is quicker than a graph of the ties.
constexpr size_t kShortPlan = 64;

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

// For each step, the later ones that must follow it directly.
Lists<int> FindFollowers(const Model& model, std::span<const RankedStep> steps, Budget& budget) {
  std::vector<std::pair<int, int>> ties;
  std::vector<int> last_writer(model.variables.size(), kNone);
  std::vector<std::vector<int>> readers(model.variables.size());  // Since that one.
  for (int step = 0; step < std::ssize(steps); ++step) {
    const size_t known = ties.size();
    const auto tie = [&](int earlier) {
      if (earlier != kNone && earlier != step) ties.emplace_back(earlier, step);
    };
    model.ForEachRead(steps[step].call, [&](Var variable) {
      tie(last_writer[variable]);
      readers[variable].push_back(step);
    });
    for (const Var variable : model.assigns[steps[step].call]) {
      tie(std::exchange(last_writer[variable], step));
      std::ranges::for_each(readers[variable], tie);
      readers[variable].clear();
    }
    budget.Continue(static_cast<int64_t>(ties.size() - known));
  }
  return Lists<int>::Grouped(std::ssize(steps), ties);
}

// Always takes next the best step that is free to go.
void OrderByTies(const Model& model, std::span<const RankedStep> steps, std::span<CallId> calls,
                 Budget& budget) {
  const Lists<int> followers = FindFollowers(model, steps, budget);
  std::vector<int> awaited(steps.size());
  for (int step = 0; step < std::ssize(steps); ++step) {
    for (const int later : followers[step]) ++awaited[later];
  }
  using Entry = std::tuple<int, CallId, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  const auto offer = [&](int step) {
    if (awaited[step] == 0) ready.emplace(steps[step].rank, steps[step].call, step);
  };
  for (int step = 0; step < std::ssize(steps); ++step) offer(step);
  for (CallId& call : calls) {
    const int step = std::get<2>(ready.top());
    ready.pop();
    call = steps[step].call;
    for (const int later : followers[step]) {
      --awaited[later];
      offer(later);
    }
  }
}

// The graph has an edge for each read, which a step under a wide invariant has very many of.
bool HasFewReads(const Model& model, std::span<const CallId> calls) {
  constexpr size_t kMostReadsPerStep = 32;
  size_t reads = 0;
  for (const CallId call : calls) {
    reads += model.reads[call].size();
    for (const int invariant : model.invariants[call]) {
      reads += model.invariant_reads[invariant].size();
    }
  }
  return reads <= kMostReadsPerStep * calls.size();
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
  if (length > kShortPlan && HasFewReads(model, calls)) {
    return OrderByTies(model, {steps.data(), length}, calls, budget);
  }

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
