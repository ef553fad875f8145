// Spares a search from trying independent steps in every order (Valmari, 1989; for planning,
// Wehrle and Helmert, 2014).
//
// A stubborn set starts with the achievers of one unmet goal, so every plan uses one of its
// operators. For a member that does not apply, it takes in the achievers of an unmet
// precondition; for one that does, whatever could tell if that member were moved ahead of it.
// In any plan the first member can then be moved to the front, at no cost. So only the members
// need to be tried.

#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/marks.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

class StubbornSets {
 public:
  // Requires a task without axioms.
  explicit StubbornSets(const Task& task);

  // Removes operators that need not be tried in `state`, which is not a goal. Returns the work
  // done. It stops trying if it finds that it seldom removes any.
  int64_t Prune(const Word* state, std::vector<OperatorId>& applicable);

 private:
  void Include(OperatorId op);
  void IncludeAll(std::span<const OperatorId> ops);
  void IncludeEnablers(RuleId rule, const Word* state);
  void IncludeDependants(Fact fact);
  void IncludeAffected(WriteId id);

  const Task& task_;
  const Model& model_;
  Lists<WriteId> writes_;        // By operator.
  Lists<OperatorId> writers_;    // By write.
  Lists<Var> inputs_;            // By operator: what its effects and its cost depend on.
  Lists<OperatorId> consumers_;  // By variable: the reverse.

  Marks applicable_;
  Marks members_;
  Marks enabled_;   // Facts whose achievers are members.
  Marks depended_;  // Facts whose dependants are.
  Marks written_;   // Writes that have been followed up.
  std::vector<OperatorId> pending_;
  int applicable_members_ = 0;
  int64_t work_ = 0;

  int64_t calls_ = 0;
  int64_t offered_ = 0;
  int64_t removed_ = 0;
};

}  // namespace surefoot::search
