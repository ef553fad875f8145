#pragma once

#include <vector>

#include "client/cli/input/reading.h"
#include "client/cli/scenarios/scenario.h"

namespace surefoot::cli {

// The scenarios mean nothing if there are mistakes, which are added to `reading`.
std::vector<Scenario> ReadScenarioFile(const v1::Source& source, Reading& reading);

}  // namespace surefoot::cli
