// A role as rules over relations. Relation `v` holds the facts of variable `v`, and relation
// `variables.size() + a` the arguments of action `a`'s calls. A precondition becomes rules that
// derive calls, and an assignment becomes rules that derive facts from calls.

#pragma once

#include <cstdint>
#include <vector>

#include "planner/semantics/world.h"

namespace surefoot {

// What the rows of a variable's relation are.
enum class Tracking : uint8_t {
  kNone,    // There are none, so nothing is assumed of the variable.
  kTrue,    // The keys of each entry that may be true.
  kObject,  // The keys of an entry, and then an object that it may name.
  kSet,     // The keys of each entry that may have a known value other than the default.
};

// Holds one object while a rule is matched.
struct Register {
  ObjectTypeId type = kNoObjectType;
  ObjectId constant = kNoObject;  // If set, the register never holds another.
};
using Registers = absl::InlinedVector<int, 4>;  // Positions in Rule::registers.

// The objects in `terms` are a row of `relation`.
struct Atom {
  int relation = 0;
  Registers terms;
};

// A condition that reads only unchanging variables has this value.
struct Filter {
  const Expression* condition = nullptr;
  bool value = true;
  Registers scope;  // What is bound around the condition.
  Registers used;   // Those that it reads.
  int64_t work = 0;
  bool equates = false;  // The condition says that the two registers in `used` are equal.
};

struct RuleBody {
  std::vector<Atom> ground;  // Those with only constants.
  std::vector<Atom> atoms;
  std::vector<Filter> filters;
};

// The head is a row wherever the body holds. A register that no atom binds takes each object of
// its type.
struct Rule {
  ActionId action = 0;
  std::vector<Register> registers;
  Atom head;
  RuleBody body;
};

struct RuleSet {
  std::vector<Tracking> tracking;  // By variable.
  std::vector<bool> filtered;      // By variable: whether some filter reads it.
  std::vector<Rule> rules;         // They point into the world's role.
};

RuleSet MakeRules(const World& world, const std::vector<bool>& unchanging);

}  // namespace surefoot
