// The values that are worth assuming for a variable: one for each way in which the role's
// conditions can come out, less those that another value serves at least as well.

#pragma once

#include <span>
#include <utility>
#include <vector>

#include "planner/base/agenda.h"
#include "planner/semantics/world.h"

namespace surefoot::search {

// Of one variable, and of one action's observations together.
inline constexpr size_t kMostCandidates = 64;

struct Candidates {
  std::vector<Expression> values;  // Constants, or variables that it is compared with.
  bool complete = true;            // No other value allows a plan that these do not.
};

class CandidateFinder {
 public:
  // Both must outlive it.
  CandidateFinder(const World& world, std::span<const Goal> goals);

  Candidates For(VariableId id) const;
  // Whether some expression reads its value, and not only whether it is known.
  bool IsRead(VariableId variable) const {
    return uses_[variable].computed || !uses_[variable].tests.empty();
  }

 private:
  // Which outcome of a condition may be of use to a plan.
  enum class Wanted : uint8_t { kTrue, kFalse, kEither };
  // A bool variable, or a comparison of a variable with constants.
  struct Test {
    const Expression* node;
    Wanted wanted;
  };
  struct Uses {
    std::vector<Test> tests;
    bool computed = false;                 // It is read in some other way too.
    std::vector<const Expression*> hints;  // The constants and variables that it is compared with.
  };

  void Visit(const Expression& node, Wanted wanted);
  void VisitComparison(const Expression& node, Wanted wanted);
  void VisitOperands(const Expression& node, Wanted wanted);
  std::vector<Value> Constants(const Variable& variable, const Uses& uses) const;
  // Leaves those values that meet a wanted outcome, or a set of them, that no other does.
  static void DropDominated(std::span<const Test> tests, std::vector<Value>& values);

  const World& world_;
  std::vector<Uses> uses_;  // By variable.
  Agenda<std::pair<const DerivedFact*, Wanted>> derived_uses_;
};

}  // namespace surefoot::search
