// Roles as YAML.

#pragma once

#include <array>
#include <string>
#include <string_view>

#include "planner/formats/role_file.h"
#include "planner/formats/yaml.h"

namespace surefoot {

inline constexpr auto kRoleKeys =
    std::to_array<std::string_view>({"name", "description", "types", "state", "derived",
                                     "invariants", "goals", "actions", "finish", "retention"});
inline constexpr auto kTypeKeys =
    std::to_array<std::string_view>({"description", "parent", "objects"});
inline constexpr auto kVariableKeys = std::to_array<std::string_view>(
    {"description", "type", "keys", "values", "initial", "external"});
inline constexpr auto kDerivedKeys =
    std::to_array<std::string_view>({"description", "parameters", "value"});
inline constexpr auto kGoalKeys = std::to_array<std::string_view>(
    {"name", "description", "each", "when", "condition", "priority", "utility"});
inline constexpr auto kActionKeys = std::to_array<std::string_view>(
    {"name", "description", "parameters", "precondition", "postcondition", "fulfills", "cost",
     "idempotent", "timeout", "max_attempts", "observes", "forgets", "within", "backoff",
     "cooldown", "interruptible"});

// In the order of their enums in the API, after the unspecified value.
inline constexpr auto kPriorityNames =
    std::to_array<std::string_view>({"CRITICAL", "HIGH", "MEDIUM", "LOW"});
inline constexpr auto kValueTypeNames =
    std::to_array<std::string_view>({"bool", "int", "double", "string", "json"});

// Reads and checks a role that is part of a loaded file. It does not repeat the file's own
// diagnostics, so the role may be null with none.
RoleFile ReadRole(const YamlNode& node, std::string_view filename);

// Text that reads back as a role with the same meaning. Requires a role without mistakes.
std::string WriteRoleYaml(const v1::Role& role);

}  // namespace surefoot
