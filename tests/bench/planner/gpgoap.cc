#include "tests/bench/planner/gpgoap.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "absl/functional/function_ref.h"

namespace surefoot {
namespace {

// False unless the condition is a conjunction of bools and their negations.
bool ForEachLiteral(const Expression& node, absl::FunctionRef<bool(VariableId, bool)> visit) {
  if (node.op == Op::kAnd) {
    return std::ranges::all_of(node.operands,
                               [&](const Expression& part) { return ForEachLiteral(part, visit); });
  }
  const Expression& atom = node.op == Op::kNot ? node.operands[0] : node;
  return atom.op == Op::kVariable && visit(atom.index, node.op != Op::kNot);
}

template <typename Function>
Function* Symbol(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

std::unique_ptr<Gpgoap> Gpgoap::Load(const std::string& library, const State& state) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW);
  if (handle == nullptr || dlsym(handle, "astar_plan") == nullptr) {
    std::cerr << dlerror() << '\n';
    return nullptr;
  }
  auto peer = std::make_unique<Gpgoap>();
  if (peer->SetUp(handle, state)) return peer;
  std::cerr << "GPGOAP cannot express " << state.world().role().name << '\n';
  return nullptr;
}

bool Gpgoap::SetUp(void* library, const State& state) {
  using SetLiteral = bool(void*, const char*, const char*, bool);
  const auto set_fact =
      Symbol<bool(void*, Facts*, const char*, bool)>(library, "goap_worldstate_set");
  const auto set_precondition = Symbol<SetLiteral>(library, "goap_set_pre");
  const auto set_effect = Symbol<SetLiteral>(library, "goap_set_pst");
  const auto set_cost = Symbol<bool(void*, const char*, int)>(library, "goap_set_cost");
  plan_ = Symbol<PlanFunction>(library, "astar_plan");
  void* const planner = planner_.data();
  Symbol<void(void*)>(library, "goap_actionplanner_clear")(planner);

  const Role& role = state.world().role();
  const auto name = [&](VariableId id) { return role.vocabulary.variables[id].name.c_str(); };
  bool fits = role.goals.size() == 1 && role.invariants.empty();
  state.ForEach([&](Slot slot, const Value& value) {
    fits = fits && value.known() && value.type() == Type::kBool &&
           set_fact(planner, &start_, name(slot.variable()), value.is_true());
  });
  fits = fits && ForEachLiteral(role.goals[0].condition, [&](VariableId id, bool value) {
           return set_fact(planner, &goal_, name(id), value);
         });
  for (const Action& action : role.actions) {
    const char* const label = action.name.c_str();
    if (action.precondition) {
      fits = fits && ForEachLiteral(*action.precondition, [&](VariableId id, bool value) {
               return set_precondition(planner, label, name(id), value);
             });
    }
    for (const Assignment& one : action.postcondition) {
      fits = fits && one.value.op == Op::kConstant && !one.condition &&
             set_effect(planner, label, name(one.target.index), one.value.constant.is_true());
    }
    fits = fits && action.cost.op == Op::kConstant &&
           set_cost(planner, label, static_cast<int>(action.cost.constant.as_number()));
  }
  return fits;
}

int Gpgoap::MakePlan() {
  static std::array<const char*, 64> steps;
  static std::array<Facts, 64> states;
  int length = steps.size();
  return plan_(planner_.data(), start_, goal_, steps.data(), states.data(), &length);
}

}  // namespace surefoot
