#pragma once

#include <string>

#include "absl/time/time.h"
#include "tests/support/process.h"

namespace surefoot::bench {

// A caller who makes small calls without pause, and times them. It is a process of its own, as it
// would otherwise share gRPC's poller with the heavy callers, and wait for them instead.
class Bystander {
 public:
  struct Waits {
    absl::Duration read;   // The worst of health checks, Plan, and each Get and List.
    absl::Duration write;  // The worst of UpdateInstance and steps.
    absl::Duration wake;   // The most that it overslept a pause, which is the machine's doing.
  };

  // Returns once it has made its first calls. The instance is of a StagesRole with two variables.
  Bystander(const std::string& address, const std::string& instance);

  // Lets it finish its calls. Throws if one failed.
  Waits Dismiss();

  // What the process does, given `--stand-by ADDRESS INSTANCE`.
  static void StandBy(const std::string& address, const std::string& instance);

 private:
  testing::Process process_;
};

}  // namespace surefoot::bench
