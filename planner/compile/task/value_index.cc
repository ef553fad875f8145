#include "planner/compile/task/value_index.h"

#include <algorithm>

namespace surefoot::search {

ValueIndex::ValueIndex(const Task& task, Var variable) {
  for (Fact fact : task.facts_of[variable]) {
    const FormulaId value = task.model->OnlyValueFor(task.conditions[fact]);
    if (value == kNone || !by_value_.try_emplace(value, fact).second) {
      others_.push_back(fact);
    } else if (task.IsStored(fact)) {
      if (clearing_.empty() || clearing_.back().word != WordOf(fact)) {
        clearing_.push_back({WordOf(fact)});
      }
      clearing_.back().clear |= BitOf(fact);
    }
  }
}

std::span<const Fact> ValueIndex::FactsFor(FormulaId constant) {
  found_ = others_;
  if (const auto own = by_value_.find(constant); own != by_value_.end()) {
    found_.insert(std::ranges::lower_bound(found_, own->second), own->second);
  }
  return found_;
}

}  // namespace surefoot::search
