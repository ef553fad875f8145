#include "planner/compile/upkeep.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "planner/compile/model/formula.h"
#include "planner/expressions/reads.h"
#include "planner/semantics/evaluate.h"

namespace surefoot::search {
namespace {

struct SingleBound {
  const Expression* variable = nullptr;
  bool from_below = false;
};

std::optional<SingleBound> AsSingleBound(const Expression& condition) {
  if (!IsOrdering(condition.op)) return std::nullopt;
  for (const int side : {0, 1}) {
    const Expression& variable = condition.operands[side];
    const auto is_fixed = [](const Expression& node) {
      bool fixed = true;
      ForEachNode(node, [&](const Expression& part) {
        fixed &= part.op != Op::kVariable && part.op != Op::kDerived;
      });
      return fixed;
    };
    if (variable.op == Op::kVariable && std::ranges::all_of(variable.operands, is_fixed) &&
        is_fixed(condition.operands[1 - side])) {
      return SingleBound{&variable, IsUpperBound(condition.op) == (side == 1)};
    }
  }
  return std::nullopt;
}

// Entries of one variable whose keys are different constants are different places.
bool MayRead(const Expression& condition, const Expression& place) {
  bool reads = false;
  ForEachNode(condition, [&](const Expression& node) {
    if (!NodeReads(node, place.index)) return;
    reads |= node.op == Op::kDerived ||
             std::ranges::equal(node.operands, place.operands, [](const auto& a, const auto& b) {
               return a.op != Op::kConstant || b.op != Op::kConstant || a.constant == b.constant;
             });
  });
  return reads;
}

}  // namespace

UpkeepFit MatchUpkeep(std::span<const Goal> goals, int goal, const Action& action) {
  const std::optional<SingleBound> bound = AsSingleBound(goals[goal].condition);
  if (!bound) return UpkeepFit::kGoalIsNoBound;
  if (!action.parameters.empty()) return UpkeepFit::kHasParameters;
  const std::optional<SingleBound> threshold =
      action.precondition ? AsSingleBound(*action.precondition) : std::nullopt;
  if (!threshold || *threshold->variable != *bound->variable) {
    return UpkeepFit::kPreconditionIsNoBound;
  }
  if (threshold->from_below == bound->from_below) return UpkeepFit::kSameSide;
  const auto assigns_it = [&](const Assignment& one) { return one.target == *bound->variable; };
  if (action.postcondition.empty() || !std::ranges::all_of(action.postcondition, assigns_it)) {
    return UpkeepFit::kAssignsOthers;
  }
  for (const Goal& other : goals) {
    if (&other != &goals[goal] && MayRead(other.condition, *bound->variable)) {
      return UpkeepFit::kVariableIsShared;
    }
  }
  return UpkeepFit::kFits;
}

bool TopsUp(const Goal& goal, const Call& call, const State& state) {
  if (!Evaluate(*state.world().role().actions[call.action].precondition, state).is_true()) {
    return false;
  }
  const Changes changes = Predict(call, state);
  const Op away = AsSingleBound(goal.condition)->from_below ? Op::kGreater : Op::kLess;
  return !changes.empty() &&
         Compare(away, Scalar::Of(changes[0].value), Scalar::Of(state.Get(changes[0].slot)))
             .is_true();
}

Lists<CallId> FindUpkeepCalls(const Role& role, std::span<const Goal> goals,
                              std::span<const Call> calls) {
  absl::flat_hash_map<std::string_view, int> by_name;
  for (int goal = 0; goal < std::ssize(goals); ++goal) by_name.emplace(goals[goal].name, goal);
  std::vector<std::pair<int, CallId>> found;
  for (CallId call(0); call < std::ssize(calls); ++call) {
    const Action& action = role.actions[calls[call].action];
    for (const std::string& name : action.fulfills) {
      const auto goal = by_name.find(name);
      if (goal != by_name.end() && MatchUpkeep(goals, goal->second, action) == UpkeepFit::kFits) {
        found.emplace_back(goal->second, call);
      }
    }
  }
  return Lists<CallId>::Grouped(std::ssize(goals), found);
}

}  // namespace surefoot::search
