#pragma once

namespace surefoot::cli {

// From now on the first Ctrl-C, SIGTERM or SIGHUP only makes Interrupted() true. The same signal
// again ends the process.
void CatchInterrupts();

bool Interrupted();

}  // namespace surefoot::cli
