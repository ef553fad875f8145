#include "planner/runs/late_reports.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "planner/base/lists.h"
#include "planner/roles/flat_name.h"

namespace surefoot {
namespace {

StateMap WithoutObjects(const StateMap& report, const World& world,
                        absl::FunctionRef<bool(VariableId, std::string_view object)> is_gone) {
  const Vocabulary& vocabulary = world.role().vocabulary;
  StateMap left = report;
  for (const auto& [name, value] : report) {
    const std::optional<FlatName> parts = SplitFlatName(name);
    if (!parts) continue;
    const auto found = vocabulary.variable_ids.find(parts->variable);
    if (found == vocabulary.variable_ids.end()) continue;
    const VariableId id = found->second;
    const Variable& variable = vocabulary.variables[id];
    if (parts->keys.size() != variable.keys.size()) continue;
    if (std::ranges::any_of(parts->keys, [&](std::string_view key) { return is_gone(id, key); })) {
      left.erase(name);
    } else if (variable.object_type != kNoObjectType && value.has_string_value() &&
               is_gone(id, value.string_value())) {
      left[name].Clear();
    }
  }
  return left;
}

}  // namespace

StateMap WithoutAbsentObjects(const StateMap& report, const World& world) {
  return WithoutObjects(report, world, [&](VariableId, std::string_view object) {
    return world.objects().Find(object) == kNoObject;
  });
}

StateMap WithoutObjectsRemovedSince(const World& known, const StateMap& report,
                                    const World& world) {
  return WithoutObjects(report, world, [&](VariableId, std::string_view object) {
    return world.objects().IsRemoved(known.objects().Find(object));
  });
}

std::vector<VariableId> FindSensors(const google::protobuf::RepeatedPtrField<std::string>& names,
                                    const World& world) {
  const NameMap<VariableId>& ids = world.role().vocabulary.variable_ids;
  std::vector<VariableId> sensors;
  for (const std::string& name : names) {
    if (const auto found = ids.find(name); found != ids.end()) sensors.push_back(found->second);
  }
  SortUnique(sensors);
  return sensors;
}

StateMap WithoutAbsentReadings(std::span<const VariableId> sensors, const StateMap& report,
                               const World& world) {
  return WithoutObjects(report, world, [&](VariableId variable, std::string_view object) {
    return std::ranges::binary_search(sensors, variable) &&
           world.objects().Find(object) == kNoObject;
  });
}

}  // namespace surefoot
