#include "planner/compile/model/calls.h"

#include <algorithm>
#include <utility>

namespace surefoot::search {
namespace {

constexpr size_t kMostTuples = 20'000;

}  // namespace

absl::StatusOr<std::vector<Call>> EveryCall(const World& world, std::span<const ActionId> actions) {
  std::vector<Call> calls;
  for (ActionId action : actions) {
    std::vector<ObjectTypeId> types;
    for (const Parameter& parameter : world.role().actions[action].parameters) {
      types.push_back(parameter.type);
    }
    Arguments arguments;
    const bool complete = world.ForEachTuple(types, arguments, [&] {
      calls.push_back({action, arguments});
      return calls.size() <= actions.size() + kMostTuples;
    });
    if (!complete) return absl::ResourceExhaustedError("there are too many calls to list");
  }
  return calls;
}

absl::StatusOr<std::vector<Call>> ReachableCalls(const State& state,
                                                 std::span<const ActionId> actions,
                                                 std::shared_ptr<const Grounding>& grounding,
                                                 Budget& budget) {
  const Role& role = state.world().role();
  if (std::ranges::all_of(actions,
                          [&](ActionId id) { return role.actions[id].parameters.empty(); })) {
    return EveryCall(state.world(), actions);
  }
  if (grounding == nullptr) {
    absl::StatusOr<Grounding> made = Grounding::Create(
        state,
        {.memory_bytes = budget.compiling_bytes(), .interrupted = [&] { return !budget.Poll(); }});
    if (!made.ok()) return made.status();
    grounding = std::make_shared<const Grounding>(*std::move(made));
  }
  std::vector<Call> calls;
  for (ActionId action : actions) {
    const auto found = std::ranges::equal_range(grounding->calls(), action, {}, &Call::action);
    calls.insert(calls.end(), found.begin(), found.end());
  }
  return calls;
}

}  // namespace surefoot::search
