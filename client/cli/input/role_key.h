#pragma once

#include <string>

#include "client/cli/input/loaded_role.h"
#include "planner/formats/yaml_reader.h"

namespace surefoot::cli {

// Reads the keys `role` and `problem` of a scenario or bindings document in the file `filename`.
// Mistakes in that file go to `reader`, and those in the files that it names to `reading`.
LoadedRole ReadRoleKey(const YamlNode& document, const YamlFields& fields,
                       const std::string& filename, YamlReader& reader, Reading& reading);

}  // namespace surefoot::cli
