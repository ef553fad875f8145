#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/formats/pddl/form.h"

namespace surefoot::pddl {

inline constexpr size_t kMaxEither = 16;

// One name of a list such as `?a ?b - room ?c`.
struct TypedName {
  const Form* name = nullptr;
  std::optional<Form> type;

  // None for `object`; several for `(either …)`.
  std::span<const Form> types() const {
    if (!type) return {};
    return type->head() == "either" ? type->rest() : std::span(&*type, 1);
  }
};

std::vector<TypedName> ReadTypedList(std::span<const Form> items, Errors& errors);

// Reads the `- type` or `-type` at `items[at]`, and leaves `at` on its last form.
std::optional<Form> TakeType(std::span<const Form> items, size_t& at);

}  // namespace surefoot::pddl
