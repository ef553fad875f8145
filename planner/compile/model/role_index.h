#pragma once

#include <span>
#include <vector>

#include "planner/base/lists.h"
#include "planner/roles/role.h"

namespace surefoot::search {

// Which of a role's actions touch which variables, whatever their arguments and keys.
class RoleIndex {
 public:
  // `role` must outlive the index.
  explicit RoleIndex(const Role& role);

  bool IsAssigned(VariableId variable) const { return !assigners_[variable].empty(); }
  // Whether some number is changed by an amount that depends on the variable.
  bool IsAmount(VariableId variable) const { return is_amount_[variable]; }

  // The actions that assign what the goals read, or what such an action reads, in ascending
  // order. The time taken follows the size of the answer, not of the role.
  std::vector<ActionId> ActionsBehind(std::span<const Goal> goals) const;

  friend size_t HeapBytesOf(const RoleIndex& index) {
    return HeapBytes(index.assigners_, index.reads_, index.is_amount_);
  }

 private:
  const Role& role_;
  Lists<ActionId> assigners_;  // By variable.
  Lists<VariableId> reads_;    // By action, without its invariants.
  std::vector<bool> is_amount_;
};

}  // namespace surefoot::search
