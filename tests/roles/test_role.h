// Roles from YAML, and their states by name, for tests.

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "planner/formats/role_file.h"
#include "planner/semantics/state.h"

namespace surefoot {

// Throwing fails the test at once, from within any helper.
template <typename T>
T OrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline State StateOfRole(std::string_view yaml, const ObjectsByType& objects = {}) {
  const RoleFile file = ReadRoleFile(yaml, "role");
  if (!file.role)
    throw std::runtime_error(ToString(file.diagnostics.at(0)) + "\n" + std::string(yaml));
  return State(OrThrow(World::Create(file.role, objects)));
}

inline void SetByName(State& state, std::string_view name, Value value) {
  state.Set(OrThrow(state.world().FindSlot(name)), std::move(value));
}

// `words` is the action and its arguments, with spaces between.
inline Call CallOf(const State& state, const std::string& words) {
  const std::vector<std::string> parts = absl::StrSplit(words, ' ');
  return OrThrow(state.world().FindCall(parts[0], std::span(parts).subspan(1)));
}

// "ammo=50 open[lab]=true".
inline std::string Shown(const Changes& changes, const World& world) {
  std::string text;
  for (const auto& [slot, value] : changes) {
    absl::StrAppend(&text, text.empty() ? "" : " ", world.SlotName(slot), "=", ToString(value));
  }
  return text;
}

// A line for each.
inline std::string Shown(const Diagnostics& diagnostics) {
  std::string text;
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    absl::StrAppend(&text, text.empty() ? "" : "\n", ToString(diagnostic));
  }
  return text;
}

inline std::string Repeated(std::string_view text, size_t times) {
  std::string out;
  for (size_t i = 0; i < times; ++i) out += text;
  return out;
}

}  // namespace surefoot
