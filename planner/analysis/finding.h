#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "planner/expressions/reads.h"
#include "planner/roles/check_role.h"

namespace surefoot {

inline v1::Diagnostic Finding(v1::Severity severity, std::string path, std::string message,
                              std::string hint) {
  v1::Diagnostic finding = MakeError(std::move(message), std::move(hint));
  finding.set_severity(severity);
  finding.set_field_path(std::move(path));
  return finding;
}

inline bool ReadsAny(const Expression& expression, const std::set<VariableId>& variables) {
  return std::ranges::any_of(VariablesRead(expression),
                             [&](VariableId variable) { return variables.contains(variable); });
}

}  // namespace surefoot
