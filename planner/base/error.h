// Errors that carry one of the API's stable reasons.

#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "surefoot/v1/error.pb.h"

// Returns from the calling function if `status` is an error.
#define SUREFOOT_TRY(status)                              \
  do {                                                    \
    if (absl::Status failure = (status); !failure.ok()) { \
      return failure;                                     \
    }                                                     \
  } while (false)

namespace surefoot {

using ErrorMetadata = std::initializer_list<std::pair<const char*, std::string>>;

// A status whose code follows from `reason`.
absl::Status Error(v1::ErrorReason reason, absl::string_view message, ErrorMetadata metadata = {});

// Gives a reason to a status from a stage that knows none. OK stays OK, and RESOURCE_EXHAUSTED
// always gets LIMIT_EXCEEDED.
absl::Status WithReason(v1::ErrorReason reason, const absl::Status& status);

// The reason and metadata of an error. One that was given no reason is INTERNAL.
v1::ErrorInfo ErrorInfoOf(const absl::Status& error);

// Whether the error is the server's own trouble, so that the same request may succeed later.
bool IsTransient(const absl::Status& status);

}  // namespace surefoot
