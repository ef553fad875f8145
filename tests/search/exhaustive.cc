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

std::vector<State> EveryAnswer(const State& state, std::span<const Slot> slots) {
  if (slots.empty()) return {state};
  const Variable& variable = state.world().VariableOf(slots[0]);
  std::vector<Value> values;
  if (variable.type == Type::kBool) values = {Value::Bool(false), Value::Bool(true)};
  for (int n = 0; n <= 4 && variable.type == Type::kInt; ++n) values.push_back(Value::Int(n));
  for (const std::string& text : variable.values) values.push_back(Value::String(text));
  std::vector<State> states;
  for (const State& rest : EveryAnswer(state, slots.subspan(1))) {
    for (const Value& value : values) states.emplace_back(rest).Set(slots[0], value);
  }
  return states;
}

}  // namespace

std::vector<Slot> StillToObserve(const Call& call, const State& state) {
  std::vector<Slot> slots = Observed(call, state);
  std::erase_if(slots, [&](Slot slot) { return state.Get(slot).known(); });
  return slots;
}

std::optional<double> TakeStep(const Call& call, State& state, std::span<const Change> answers) {
  const std::vector<Slot> unknown = StillToObserve(call, state);
  if (unknown.empty() && !state.world().role().actions[call.action].observes.empty()) {
    return std::nullopt;
  }
  const Changes changes = Predict(call, state);
  for (const Change& change : changes) {
    if (!change.value.known()) return std::nullopt;
  }
  const std::optional<double> cost = CostOf(call, state);
  if (!cost || IsStale(call, state, changes)) return std::nullopt;
  const Changes forgotten = Forgotten(call, state);
  state.Apply(changes);
  for (const auto& [slot, value] : answers) {
    if (std::ranges::count(unknown, slot) > 0) state.Set(slot, value);
  }
  state.Apply(forgotten);
  return cost;
}

std::vector<State> OutcomesOf(const Call& call, const State& state) {
  State after = state;
  if (!TakeStep(call, after)) return {};
  return EveryAnswer(after, StillToObserve(call, state));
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
    for (const Call& call : calls) {
      for (State& next : OutcomesOf(call, state)) {
        frontier.emplace(cost + CostOf(call, state).value(), std::move(next));
      }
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
