#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/scenarios/scenario.h"

namespace surefoot::cli {

// Follows a case's `bodies` and `meanwhile`, through all its runs.
class Scripts {
 public:
  explicit Scripts(const Case& test) : test_(test), calls_so_far_(test.bodies.size()) {}

  // For the body that has just been dispatched.
  const Body& NextBody(const Call& call);
  // What changes just after that body's reply.
  const Changes& Meanwhile(const Call& call) const;

 private:
  const Case& test_;
  std::vector<size_t> calls_so_far_;  // By script.
};

// What a body does to the agent's `own` state. It leaves external variables alone.
Changes EffectsOf(const Body& body, const Call& call, const State& own);

// Whether `meanwhile` follows this row.
inline bool BodyHasReplied(const v1::StepResult& row) {
  return row.status() == v1::STEP_STATUS_EXECUTED || row.status() == v1::STEP_STATUS_ACTION_FAILED;
}

// For anything with an action and arguments.
template <typename Step>
absl::StatusOr<Call> CallOf(const Step& step, const World& world) {
  const std::vector<std::string> arguments(step.arguments().begin(), step.arguments().end());
  return world.FindCall(step.action(), arguments);
}

}  // namespace surefoot::cli
