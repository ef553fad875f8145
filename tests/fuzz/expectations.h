// What must be true of any input that the readers are given.

#pragma once

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>

#include "planner/compile/grounding/grounding.h"
#include "planner/formats/role_yaml.h"
#include "planner/roles/work.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {

// Evaluating more than this at each of thousands of inputs a second would only slow the fuzzer.
inline constexpr double kMaxFuzzedWork = 2'000;

inline void Require(bool holds, const char* claim, const std::string& detail = "") {
  if (holds) return;
  std::cerr << "not true: " << claim << "\n" << detail << "\n";
  std::abort();
}

inline void RequireShowable(const Diagnostics& diagnostics) {
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    const std::string text = ToString(diagnostic);
    Require(diagnostic.line() > 0 && diagnostic.column() > 0, "a mistake has a place", text);
    Require(Printable(text) == text, "a mistake is safe to print", text);
  }
}

inline void RequireWritable(const v1::Role& definition) {
  const std::string yaml = WriteRoleYaml(definition);
  const RoleFile again = ReadRoleFile(yaml, "written");
  Require(again.role != nullptr, "a written role reads back",
          again.diagnostics.empty() ? "" : yaml + ToString(again.diagnostics.front()));
  Require(WriteRoleYaml(again.definition) == yaml, "it reads back the same", yaml);
}

// Takes a few steps, each of which must stay within what grounding reached.
inline void RequireRunnable(State state) {
  const World& world = state.world();
  const auto is_slow = [&](const auto& part) {
    return WorkOf(part, world.objects()) > kMaxFuzzedWork;
  };
  if (std::ranges::any_of(world.role().actions, is_slow) ||
      std::ranges::any_of(world.role().invariants, is_slow)) {
    return;
  }
  const auto grounding = Grounding::Create(state, {.calls = 200, .join_steps = 20'000});
  if (!grounding.ok()) return;
  for (const Call& call : grounding->calls()) {
    const Changes changes = Predict(call, state);
    for (const auto& [slot, value] : changes) {
      Require(world.Fit(slot, value).value_or(Value()) == value, "a predicted value fits");
      Require(world.FindSlot(world.SlotName(slot)).value_or(-1) == slot, "a slot has its name");
    }
    const bool stale = IsStale(call, state, changes);
    Require(stale != WhyStale(call, state, changes).empty(), "just a stale step has a reason");
    if (!stale) state.Apply(changes);
  }
  Require(grounding->Covers(state), "steps reach only what grounding reached");
}

}  // namespace surefoot
