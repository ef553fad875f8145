#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

#define SUREFOOT_CLIENT_TRY(expression) \
  if (absl::Status failed = (expression); !failed.ok()) return failed

namespace surefoot::client {

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// As much of the text's beginning as is valid UTF-8, as protobuf strings must be, up to `limit`
// bytes.
std::string ValidPrefix(const std::string& text, size_t limit);

bool IsUtf8(const std::string& text);

std::string RandomId();

// The type and the message of the exception that is being handled.
absl::Status CurrentException();

// Calls the agent's code, and turns what it throws into an error.
template <typename Call>
absl::Status Catching(const Call& call) {
  try {
    return call();
  } catch (...) {
    return CurrentException();
  }
}

}  // namespace surefoot::client
