// Plays many runs of one instance against a world that does not do as it is told, with the real
// planner.
//
// Bodies fail before or after they take effect, do nothing, do damage, or lose their answer.
// Sensors show the world as it was some time ago. Every body goes through a provider that drops a
// key which it has seen. The promises are judged by a few lines of C++ that share nothing with the
// expression evaluator.

#pragma once

#include <string>

#include "tests/runs/random_run.h"

namespace surefoot::testing {

struct UnrulyReport {
  std::string broken_promise;  // Empty if there was none.
  std::string history;
  int bodies = 0;
  int alarms = 0;        // Broken invariants and opened critical goals.
  int restorations = 0;  // Steps taken after one, by the same plan.
  int suspensions = 0;
  int dropped_keys = 0;  // Bodies that would have taken effect twice.
  int held_by_lag = 0;   // Runs that ended for an unconfirmed effect.
};

UnrulyReport PlayUnrulyWorld(const Chooser& choose);

}  // namespace surefoot::testing
