#include "planner/formats/pddl_instance.h"

#include "planner/semantics/messages.h"

namespace surefoot {

v1::CreateInstanceRequest TakePddlInstance(v1::Role& definition, const ObjectsByType& objects,
                                           const State& state) {
  v1::CreateInstanceRequest instance;
  instance.set_role(definition.name());
  instance.mutable_goals()->Swap(definition.mutable_goals());
  WriteState(state, *instance.mutable_state());
  for (const auto& [type, names] : objects) {
    (*instance.mutable_objects())[type].mutable_names()->Add(names.begin(), names.end());
  }
  return instance;
}

}  // namespace surefoot
