#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/expressions/names.h"
#include "planner/expressions/syntax.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot {

using Diagnostics = std::vector<v1::Diagnostic>;

// One line: the place, the message and the hint.
std::string ToString(const v1::Diagnostic& diagnostic);

// `actions[2]`.
std::string ItemPath(std::string_view list, int index);

// Collects errors, up to kMaxMistakes and then one that says there are more.
class DiagnosticList {
 public:
  bool empty() const { return list_.empty(); }
  // Whether further errors are dropped, so that looking for them is wasted.
  bool full() const;

  void Add(v1::Diagnostic diagnostic);
  void Add(std::string field_path, std::string message, std::string hint = "");
  // Adds the mistakes in an expression, with columns within its `text`.
  void AddAll(const std::string& field_path, std::string_view text, const Mistakes& mistakes);
  // Returns whether the name is fine, and reports it if not. `what` is "a goal", or the like.
  bool CheckName(const std::string& field_path, std::string_view what, std::string_view name,
                 NameKind kind);

  Diagnostics Take() && { return std::move(list_); }

 private:
  Diagnostics list_;
};

v1::Diagnostic MakeError(std::string message, std::string hint = "");

}  // namespace surefoot
