#pragma once

#include <cstdint>

#include "absl/status/statusor.h"

namespace surefoot::cli {

enum class Exit : uint8_t {
  kFine = 0,
  kUnmet = 1,  // A goal left unplanned, a failed test or run, an unhealthy server.
  kBadInput = 2,
  kRefused = 3,  // The server could not be reached, or did not carry out the call.
  kInterrupted = 130,
};

// How a command ended. An error has not been shown yet.
using Outcome = absl::StatusOr<Exit>;

// Shows an error, flushes the results, and returns the process's exit status.
int Conclude(const Outcome& outcome);

// The error for input whose mistakes were shown already.
absl::Status MistakesShown();

}  // namespace surefoot::cli
