#include "planner/compile/grounding/grounding.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "planner/compile/grounding/fixpoint.h"
#include "planner/compile/grounding/relation.h"
#include "planner/compile/grounding/rules.h"

namespace surefoot {

struct Grounding::Reached {
  std::vector<Tracking> tracking;
  std::vector<bool> filtered;
  std::vector<Relation> relations;  // Those of the variables.
};

namespace {

// The row that stands for `slot` having `value`, if there is one.
std::optional<Arguments> RowFor(const World& world, Tracking tracking, Slot slot,
                                const Value& value) {
  if (tracking == Tracking::kNone || !value.known() ||
      (tracking == Tracking::kTrue && !value.is_true()) ||
      (tracking == Tracking::kSet && value == world.VariableOf(slot).initial)) {
    return std::nullopt;
  }
  Arguments row = world.KeysOf(slot);
  if (tracking == Tracking::kObject) row.push_back(world.objects().Find(value.as_string()));
  return row;
}

std::vector<Relation> InitialRelations(const State& state, const std::vector<Tracking>& tracking) {
  const World& world = state.world();
  const std::vector<Variable>& variables = world.role().vocabulary.variables;
  std::vector<Relation> relations;
  relations.reserve(variables.size() + world.role().actions.size());
  const auto add = [&](Slot slot, const Value& value) {
    const VariableId id = slot.variable();
    if (const auto row = RowFor(world, tracking[id], slot, value)) relations[id].Insert(*row);
  };
  for (VariableId id = 0; id < std::ssize(variables); ++id) {
    const bool names_objects = tracking[id] == Tracking::kObject;
    relations.emplace_back(variables[id].keys.size() + (names_objects ? 1 : 0));
    if (!names_objects || !variables[id].initial.known()) continue;
    Arguments keys;
    world.ForEachTuple(variables[id].keys, keys, [&] {
      const Slot slot = world.SlotOf(id, keys);
      add(slot, state.Get(slot));
      return true;
    });
  }
  state.ForEach(add);
  for (const Action& action : world.role().actions)
    relations.emplace_back(action.parameters.size());
  return relations;
}

// The relation's row numbers, in the order of the rows: a radix sort, last column first.
std::vector<int> SortedRows(const Relation& relation) {
  constexpr int kDigitBits = 8;
  constexpr int kDigitMask = (1 << kDigitBits) - 1;
  std::vector<int> rows(relation.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (rows.size() < 2) return rows;
  std::vector<int> sorted(rows.size());
  std::vector<ObjectId> cells(rows.size());
  for (size_t column = relation.arity(); column-- > 0;) {
    for (int row = 0; row < relation.size(); ++row) cells[row] = relation.Row(row)[column];
    const auto [least, most] = std::ranges::minmax(cells);
    for (int shift = 0; (most - least) >> shift != 0; shift += kDigitBits) {
      const auto digit = [&, least = least](int row) {
        return ((cells[row] - least) >> shift) & kDigitMask;
      };
      std::array<int, kDigitMask + 1> starts{};
      for (int row = 0; row < relation.size(); ++row) ++starts[digit(row)];
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
      for (const int row : rows) sorted[starts[digit(row)]++] = row;
      rows.swap(sorted);
    }
  }
  return rows;
}

std::vector<Call> ListCalls(std::span<const Relation> by_action) {
  size_t count = 0;
  for (const Relation& relation : by_action) count += relation.size();
  std::vector<Call> calls;
  calls.reserve(count);
  for (ActionId action = 0; action < std::ssize(by_action); ++action) {
    for (const int row : SortedRows(by_action[action])) {
      const std::span<const ObjectId> arguments = by_action[action].Row(row);
      calls.push_back({action, Arguments(arguments.begin(), arguments.end())});
    }
  }
  return calls;
}

}  // namespace

std::vector<bool> UnchangingVariables(const Role& role) {
  std::vector<bool> unchanging(role.vocabulary.variables.size(), true);
  for (const Action& action : role.actions) {
    for (const VariableId variable : VariablesChanged(action)) unchanging[variable] = false;
  }
  return unchanging;
}

absl::StatusOr<Grounding> Grounding::Create(const State& state, const GroundingLimits& limits) {
  Grounding grounding(state);
  RuleSet set = MakeRules(state.world(), UnchangingVariables(state.world().role()));
  std::vector<Relation> relations = InitialRelations(state, set.tracking);
  if (absl::Status status = DeriveAll(set.rules, state, limits, relations); !status.ok()) {
    return status;
  }
  const auto first_action = relations.begin() + std::ssize(set.tracking);
  grounding.calls_ = ListCalls({first_action, relations.end()});
  relations.erase(first_action, relations.end());
  grounding.bytes_ = state.bytes() + BlockBytes(relations) +
                     HeapBytes(grounding.calls_, set.tracking, set.filtered);
  for (const Relation& relation : relations) grounding.bytes_ += relation.bytes();
  grounding.reached_ = std::make_shared<Reached>(
      Reached{std::move(set.tracking), std::move(set.filtered), std::move(relations)});
  return grounding;
}

bool Grounding::HasLost(const State& state, Slot slot) const {
  if (state.Get(slot) == state_.Get(slot)) return false;
  const World& world = state_.world();
  const Tracking tracking = reached_->tracking[slot.variable()];
  const std::optional<Arguments> row = RowFor(world, tracking, slot, state_.Get(slot));
  return row && row != RowFor(world, tracking, slot, state.Get(slot));
}

bool Grounding::MayHave(Slot slot, const Value& value) const {
  const VariableId id = slot.variable();
  const std::optional<Arguments> row = RowFor(state_.world(), reached_->tracking[id], slot, value);
  return !row || reached_->relations[id].Find(*row) != kNoRow;
}

bool Grounding::Covers(const State& state) const {
  if (&state.world() != &state_.world()) return false;
  const auto allows = [&](Slot slot, const Value& value) {
    return !reached_->filtered[slot.variable()] && MayHave(slot, value);
  };
  bool covers = true;
  state.ForEachDifference(
      state_, [&](Slot slot, const Value& value) { covers = covers && allows(slot, value); });
  return covers;
}

}  // namespace surefoot
