#pragma once

#include <cstdint>

#include "surefoot/v1/role.pb.h"

namespace surefoot::cli {

enum class FileKind : uint8_t { kRole, kDomain, kProblem, kScenario, kBindings };

// Goes by the content, so that `check *.yaml` suits a folder that has every kind.
FileKind KindOf(const v1::Source& source);

}  // namespace surefoot::cli
