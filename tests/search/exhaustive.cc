#include "tests/search/exhaustive.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

std::vector<Call> AllCalls(const World& world) {
  std::vector<Call> calls;
  for (ActionId action = 0; action < std::ssize(world.role().actions); ++action) {
    std::vector<ObjectTypeId> types;
    for (const Parameter& one : world.role().actions[action].parameters) types.push_back(one.type);
    Arguments arguments;
    world.ForEachTuple(types, arguments, [&] {
      calls.push_back({action, arguments});
      return true;
    });
  }
  return calls;
}

std::string Fingerprint(const State& state) {
  std::string text;
  state.ForEach([&](Slot slot, const Value& value) {
    if (value == state.world().VariableOf(slot).initial) return;
    text += state.world().SlotName(slot) + '=' + ToString(value) + ' ';
  });
  return text;
}

}  // namespace

std::optional<double> TakeStep(const Call& call, State& state) {
  const Changes changes = Predict(call, state);
  for (const Change& change : changes) {
    if (!change.value.known()) return std::nullopt;
  }
  const std::optional<double> cost = CostOf(call, state);
  if (!cost || IsStale(call, state, changes)) return std::nullopt;
  state.Apply(changes);
  return cost;
}

Exhaustive::Exhaustive(const State& start, std::span<const Call> excluded, size_t most_states) {
  std::vector<Call> calls = AllCalls(start.world());
  for (const Call& call : excluded) std::erase(calls, call);
  const std::vector<Goal>& goals = start.world().role().goals;
  std::multimap<double, State> frontier = {{0, start}};
  std::set<std::string> seen;
  for (; !frontier.empty(); frontier.erase(frontier.begin())) {
    const auto& [cost, state] = *frontier.begin();
    if (!seen.insert(Fingerprint(state)).second) continue;
    if (reached_.size() == most_states) {
      complete_ = false;
      return;
    }
    reached_.push_back({state, cost, 0});
    for (size_t goal = 0; goal < goals.size(); ++goal) {
      if (Holds(goals[goal], state)) reached_.back().goals |= 1U << goal;
    }
    State next = state;
    for (const Call& call : calls) {
      const std::optional<double> step = TakeStep(call, next);
      if (!step) continue;
      frontier.emplace(cost + *step, std::exchange(next, state));
    }
  }
}

std::optional<double> Exhaustive::LeastCost(unsigned goals) const {
  for (const Reached& one : reached_) {
    if ((one.goals & goals) == goals) return one.cost;
  }
  return std::nullopt;
}

}  // namespace surefoot
