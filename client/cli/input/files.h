#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot::cli {

// Errors are INVALID_ARGUMENT, and name the file.
absl::StatusOr<v1::Source> ReadSource(const std::string& path);
absl::Status WriteFile(const std::string& path, absl::string_view text);

// `path` as seen from the folder that `file` is in.
std::string PathBeside(const std::string& file, const std::string& path);

}  // namespace surefoot::cli
