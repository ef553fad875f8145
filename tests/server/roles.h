// Roles and messages that the server's tests share.

#pragma once

#include <string>

#include "absl/strings/str_cat.h"

namespace surefoot::server {

inline constexpr char kShop[] = R"(
name: Shop
state:
  paid: false
  visits: 0
  approved: {initial: true, external: true}
goals: [{name: paid, condition: paid}]
actions:
  - {name: charge, precondition: approved, postcondition: paid = true}
  - {name: visit, postcondition: visits += 1}
)";

// Every state has to be looked at before the planner can say that there is no plan.
inline constexpr char kEndless[] = R"(
name: Endless
state: {x: 1, y: 1}
goals: [{name: never, condition: x * x == 2 * y * y}]
actions:
  - {name: right, postcondition: x += 1}
  - {name: up, postcondition: y += 1}
)";
inline constexpr char kEndlessOptions[] =
    "options { strategy: STRATEGY_OPTIMAL effort: 1000000000000 }";

inline constexpr char kStartA[] = "start { instance: 'a' }";

// A request's `objects`, in text format: `PREFIX0`, `PREFIX1` and so on, of the type `thing`.
inline std::string Things(const std::string& prefix, int count) {
  std::string text = " objects { key: 'thing' value {";
  for (int i = 0; i < count; ++i) absl::StrAppend(&text, " names: '", prefix, i, "'");
  return text + " } }";
}

// One entry of a request's `state`, in text format.
inline std::string Set(const std::string& name, bool value) {
  return absl::StrCat(" state { key: '", name, "' value { bool_value: ", value ? "true" : "false",
                      " } }");
}

inline std::string Set(const std::string& name, int value) {
  return absl::StrCat(" state { key: '", name, "' value { int_value: ", value, " } }");
}

inline std::string SetText(const std::string& name, const std::string& value) {
  return absl::StrCat(" state { key: '", name, "' value { string_value: '", value, "' } }");
}

inline std::string Succeeded(int step, const std::string& state = "") {
  return absl::StrCat("action_result { outcome: OUTCOME_SUCCEEDED step: ", step, state, " }");
}

}  // namespace surefoot::server
