#include "client/cli/exit.h"

#include "client/cli/terminal/console.h"

namespace surefoot::cli {
namespace {

Exit ExitFor(const absl::Status& error) {
  switch (error.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kResourceExhausted:
      return Exit::kBadInput;
    default:
      return Exit::kRefused;
  }
}

}  // namespace

int Conclude(const Outcome& outcome) {
  if (!outcome.status().message().empty()) PrintError(outcome.status().message());
  Out().Flush();
  if (Out().failed()) {
    PrintError("cannot write to standard output");
    return static_cast<int>(Exit::kBadInput);
  }
  return static_cast<int>(outcome.ok() ? *outcome : ExitFor(outcome.status()));
}

absl::Status MistakesShown() { return absl::InvalidArgumentError(""); }

}  // namespace surefoot::cli
