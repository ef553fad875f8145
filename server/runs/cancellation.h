#pragma once

#include <string>

#include "server/runs/live_run.h"

namespace surefoot::server {

// Cancels a stored run that is not open on this server, and calls `done` once it has ended.
//
// Only the server that drives a run knows all that its result should say. So this one stores a
// request, after which the run can take no other step, and waits for that server to end the run as
// it would for a CancelRun of its own. If it does not do so soon, the run is recovered from here.
void CancelStoredRun(const RunContext& context, const std::string& instance, std::string run_id,
                     LiveRun::Done done);

}  // namespace surefoot::server
