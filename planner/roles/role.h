// A role that passed its checks. It is immutable, and shared by all its instances and runs.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "planner/expressions/expression.h"
#include "planner/expressions/vocabulary.h"
#include "planner/roles/slot_values.h"

namespace surefoot {

using ActionId = int;  // A position in Role::actions.

// Best first.
enum class Priority : uint8_t { kCritical, kHigh, kMedium, kLow };

// One with `each` stands for many *ground* goals, which have none. See planner/semantics/goals.h.
struct Goal {
  std::string name;
  Priority priority = Priority::kMedium;
  Expression condition;
  std::optional<Expression> when;
  std::optional<Expression> utility;
  std::vector<Parameter> each;
  int position = 0;   // Among the goals as they were declared.
  Arguments objects;  // Of a ground goal: those that fill the declared one's `each`.
};

template <typename Visit>
void ForEachExpression(const Goal& goal, const Visit& visit) {
  visit(goal.condition);
  if (goal.when) visit(*goal.when);
  if (goal.utility) visit(*goal.utility);
}

struct Action {
  std::string name;
  std::vector<Parameter> parameters;
  std::optional<Expression> precondition;
  std::vector<Assignment> postcondition;
  Expression cost;
  std::vector<std::string> fulfills;  // Goals, by name: a request may bring its own.
  std::vector<int> invariants;        // Those of the role that read a variable it assigns.
  bool idempotent = false;
  bool interruptible = false;
  absl::Duration timeout = absl::Minutes(10);
  int max_attempts = 1;
  // Each names its entries as an assignment of unknown would.
  std::vector<Assignment> observes;
  std::vector<Assignment> forgets;
  // Only in a determinized role: the values that its observations are taken to give.
  std::vector<Assignment> assumes;
  // Each is zero if the role gives none.
  absl::Duration within;
  absl::Duration backoff;
  absl::Duration cooldown;

  // Whether a step must be checked against the real state before its body runs.
  bool guarded() const { return precondition.has_value() || !invariants.empty(); }
};

struct Role {
  std::string name;
  Vocabulary vocabulary;
  ObjectTable objects;  // Those that it declares.
  SlotLayout slots;
  SlotValues initial_values;
  std::vector<Goal> goals;
  std::vector<Action> actions;
  std::vector<Expression> invariants;                   // Split at `&&`.
  std::vector<const DerivedFact*> facts_in_invariants;  // Those that are written out there.
  std::optional<Expression> finish;
  std::optional<absl::Duration> retention;
  NameMap<ActionId> action_ids;
  double evaluation_work = 0;  // What CheckWork gives for its own objects.
};

// Those that it assigns, observes or forgets. Sorted, without repeats.
std::vector<VariableId> VariablesChanged(const Action& action);

size_t HeapBytesOf(const Goal& goal);
size_t HeapBytesOf(const Action& action);
size_t HeapBytesOf(const Role& role);

}  // namespace surefoot
