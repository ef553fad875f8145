// Errors that carry one of the API's stable reasons.

#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "surefoot/v1/error.pb.h"

// Returns from the calling function if `status` is an error.
#define SUREFOOT_TRY(status)                              \
  do {                                                    \
    if (absl::Status failure = (status); !failure.ok()) { \
      return failure;                                     \
    }                                                     \
  } while (false)

// Assigns the value of a StatusOr to `target`, which may be a declaration; or returns its error
// from the calling function. It is several statements, so an `if` needs braces around it.
#define SUREFOOT_ASSIGN_OR_RETURN(target, ...) \
  SUREFOOT_ASSIGN_THROUGH(SUREFOOT_NUMBERED(status_or_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses.
#define SUREFOOT_ASSIGN_THROUGH(result, target, ...)   \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define SUREFOOT_NUMBERED(name, line) SUREFOOT_JOINED(name, line)
#define SUREFOOT_JOINED(first, second) first##second

namespace surefoot {

using ErrorMetadata = std::initializer_list<std::pair<const char*, std::string>>;

// A status whose code follows from `reason`.
absl::Status Error(v1::ErrorReason reason, absl::string_view message, ErrorMetadata metadata = {});

// Gives a reason to a status from a stage that knows none. OK stays OK, and RESOURCE_EXHAUSTED
// always gets LIMIT_EXCEEDED.
absl::Status WithReason(v1::ErrorReason reason, const absl::Status& status);

template <typename T>
absl::StatusOr<T> WithReason(v1::ErrorReason reason, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return WithReason(reason, result.status());
}

// The reason and metadata of an error. One that was given no reason is INTERNAL.
v1::ErrorInfo ErrorInfoOf(const absl::Status& error);

// Whether the error is the server's own trouble, so that the same request may succeed later.
bool IsTransient(const absl::Status& status);

}  // namespace surefoot
