#pragma once

#include <string>

#include "absl/status/status.h"

namespace surefoot::cli {

// `error` with a further line on what to do about it on the command line, if there is a way.
absl::Status WithAdvice(const absl::Status& error);

// The command that resolves a step in doubt.
std::string ResolveAdvice(const std::string& run_id, const std::string& step);

}  // namespace surefoot::cli
