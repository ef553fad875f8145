// Plays one arbitrary run to the machine, and holds it to its promises.
//
// The role, the plans, the agent's answers (valid or not), outside updates and lost races all come
// from `choose`. The guards are judged by a few lines of C++ that share nothing with the
// expression evaluator, on a model of the store that sees only what was reported.

#pragma once

#include <functional>
#include <string>

namespace surefoot::testing {

// Returns a number from 0 to one less than its argument.
using Chooser = std::function<int(int)>;

struct RandomRunReport {
  std::string broken_promise;  // Empty if there was none.
  int dispatched = 0;
  int refused = 0;
  int doubted = 0;
};

RandomRunReport PlayRandomRun(const Chooser& choose);

}  // namespace surefoot::testing
