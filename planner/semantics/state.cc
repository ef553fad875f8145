#include "planner/semantics/state.h"

#include <algorithm>
#include <vector>

namespace surefoot {

void State::ForEach(Visitor visit) const {
  const std::vector<Variable>& variables = world_->role().vocabulary.variables;
  for (VariableId id = 0; id < std::ssize(variables); ++id) {
    if (variables[id].keys.empty()) visit(id, Get(id));
  }
  std::vector<std::pair<Slot, const Value*>> sorted;
  sorted.reserve(size() - variables.size());
  ForEachEntry([&](Slot slot, const Value& value) { sorted.emplace_back(slot, &value); });
  std::ranges::sort(sorted, {}, &std::pair<Slot, const Value*>::first);
  for (const auto& [slot, value] : sorted) visit(slot, *value);
}

}  // namespace surefoot
