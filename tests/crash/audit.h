// Holds an instance's ledger against the runs that the store has in the end.
//
// Twice:
//   - one dispatch ran two bodies, or a body ran in a replay;
//   - a body ran whose dispatch the store lacks, so that nothing would stop it running again;
//   - an action that is not idempotent took effect twice for one order;
//   - a request id started another run after it had run a body or got its result;
//   - an idempotency key was used again after its step had a known outcome.
// Lost:
//   - an acknowledged run, step result or resolution is missing from the store, or differs;
//   - a variable was read below a value that had been acknowledged or read;
//   - a guard missed an update acknowledged before the agent's last message, or ignored it;
//   - the store and the ledger disagree on whether a body ran or took effect;
//   - the key of a step in doubt was not passed on to the next dispatch.

#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "surefoot/v1/run.pb.h"
#include "tests/crash/ledger.h"

namespace surefoot::crash {

struct Findings {
  bool clean() const { return lost.empty() && twice.empty() && errors.empty(); }

  std::vector<std::string> lost;
  std::vector<std::string> twice;
  std::vector<std::string> errors;  // Whatever else went wrong.

  // How much was put to the test.
  std::set<int64_t> hits;  // The kills that cut a body off from its acknowledgement.
  int bodies = 0;
  int results = 0;
  int measurements = 0;
  int updates = 0;
  int resolutions = 0;
  int replays = 0;
  int fenced = 0;  // Streams that ended because another replica had ended their run.
};

// Adds to `findings`. The ledger ends with a read of the instance at rest, its doubts resolved.
void Audit(std::span<const Entry> ledger, std::span<const v1::Run> runs, Findings& findings);

}  // namespace surefoot::crash
