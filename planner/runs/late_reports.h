// Reports that speak of objects which have been removed. Each function here leaves out the entries
// of some objects, and makes the values that name them unknown. Any other mistake stays.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/semantics/messages.h"

namespace surefoot {

// Of every object that does not exist.
StateMap WithoutAbsentObjects(const StateMap& report, const World& world);

// Of those in `known`, from which `world` was made, even if their names have come back.
StateMap WithoutObjectsRemovedSince(const World& known, const StateMap& report, const World& world);

// In order. A name that is no variable is left out.
std::vector<VariableId> FindSensors(const google::protobuf::RepeatedPtrField<std::string>& names,
                                    const World& world);
// As WithoutAbsentObjects, but only for these variables.
StateMap WithoutAbsentReadings(std::span<const VariableId> sensors, const StateMap& report,
                               const World& world);

}  // namespace surefoot
