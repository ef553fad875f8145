#pragma once

#include "client/cli/input/loaded_role.h"
#include "client/cli/scenarios/scenario.h"
#include "planner/formats/yaml_reader.h"

namespace surefoot::cli {

// Reads one item of `tests`. The case means nothing if `reader` was told of a mistake.
Case ReadCase(const YamlNode& node, const LoadedRole& loaded, YamlReader& reader);

}  // namespace surefoot::cli
