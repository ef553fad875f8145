#pragma once

#include <cstdint>
#include <vector>

#include "planner/compile/grounding/relation.h"
#include "planner/compile/grounding/rules.h"

namespace surefoot {

inline constexpr int kNoTrigger = -1;

struct JoinStep {
  enum class Kind : uint8_t {
    kStart,      // Takes the trigger's new row, if there is a trigger.
    kCheck,      // All the atom's terms are bound: looks the row up.
    kScan,       // Tries each row that `index` has for the registers in `key`.
    kEnumerate,  // Tries each object for register `free`, or only the one in `key`.
  };

  Kind kind = Kind::kStart;
  const Atom* atom = nullptr;
  const RowIndex* index = nullptr;
  Registers key;
  absl::InlinedVector<bool, 8> binds;  // By column: binds its register, or compares with it.
  int free = 0;
  std::vector<const Filter*> filters;  // Those that can be evaluated after this step.
};

struct JoinOrder {
  std::vector<JoinStep> steps;
  size_t head_bound = 0;  // How many steps bind the head. The rest need to succeed only once.
};

// Orders a rule's join, always taking next the atom that promises the fewest rows at the
// relations' present sizes, and makes the indexes that it needs. `trigger` is the position of the
// atom that a new row is given for.
JoinOrder OrderJoin(const Rule& rule, int trigger, const ObjectTable& objects,
                    std::vector<Relation>& relations);

}  // namespace surefoot
