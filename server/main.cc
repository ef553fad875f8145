#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <memory>
#include <string>

#include "absl/synchronization/mutex.h"
#include "server/flags.h"
#include "server/server.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

// Returns the signals that ask for a shutdown. They are blocked here, before any thread starts,
// so that only sigwait gets them.
sigset_t PrepareProcess() {
  // Debian's Abseil would otherwise track the order of every lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  umask(0077);  // The store is private to its user.
  // Without these, a closed log pipe or a file size limit would kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Each connection takes a descriptor, and the usual soft limit is 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigaddset(&stop, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  return stop;
}

int Serve(const Flags& flags) {
  const sigset_t stop = PrepareProcess();
  const Logging logging(flags.log_level);
  absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(flags.options);
  if (!server.ok()) {
    Log(LogLevel::kError, "cannot start", {{"error", std::string(server.status().message())}});
    return absl::IsInvalidArgument(server.status()) ? 2 : 1;
  }
  Log(LogLevel::kInfo, "listening",
      {{"address", (*server)->address()},
       {"metrics_address", (*server)->metrics_address()},
       {"version", SUREFOOT_VERSION}});

  int received = 0;
  sigwait(&stop, &received);
  Log(LogLevel::kInfo, "shutting down");
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);  // A second signal ends the process at once.
  server->reset();
  Log(LogLevel::kInfo, "stopped");
  return 0;
}

}  // namespace
}  // namespace surefoot::server

int main(int argc, char** argv) {
  const auto flags = surefoot::server::ReadFlags(argc, argv);
  if (const int* exit_status = std::get_if<int>(&flags)) return *exit_status;
  return surefoot::server::Serve(std::get<surefoot::server::Flags>(flags));
}
