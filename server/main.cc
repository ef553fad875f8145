#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "server/flags.h"
#include "server/server.h"
#include "server/store/backup.h"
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

// Process 1 of a container ignores a signal that it does not wait for or handle.
void ExitAtNextSignal(const sigset_t& stop) {
  std::thread([stop] {
    constexpr int kStatusAfterSignal = 128;
    int received = 0;
    sigwait(&stop, &received);
    std::_Exit(kStatusAfterSignal + received);
  }).detach();
}

int ExitStatusFor(const absl::Status& error) { return absl::IsInvalidArgument(error) ? 2 : 1; }

int Serve(const Flags& flags, const StoreLocation& store, const sigset_t& stop) {
  const Logging logging(flags.log_level);
  absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(flags.options);
  if (!server.ok()) {
    Log(LogLevel::kError, "cannot start",
        {{"store", store.Describe()}, {"error", std::string(server.status().message())}});
    return ExitStatusFor(server.status());
  }
  Log(LogLevel::kInfo, "listening",
      {{"address", (*server)->address()},
       {"metrics_address", (*server)->metrics_address()},
       {"store", store.Describe()},
       {"version", SUREFOOT_VERSION}});

  int received = 0;
  sigwait(&stop, &received);
  Log(LogLevel::kInfo, "shutting down");
  ExitAtNextSignal(stop);
  server->reset();
  Log(LogLevel::kInfo, "stopped");
  return 0;
}

int Copy(const Flags& flags, const StoreLocation& store) {
  const bool backs_up = flags.command == Flags::Command::kBackUp;
  const std::string& file = flags.backup_file;
  const absl::StatusOr<int64_t> rows =
      backs_up ? BackUp(store, file) : Restore(file, store, flags.replace);
  const std::string from = backs_up ? store.Describe() : file;
  const std::string to = backs_up ? file : store.Describe();
  if (!rows.ok()) {
    std::cerr << "surefootd: cannot copy " << from << " to " << to << ": "
              << rows.status().message() << "\n";
    return ExitStatusFor(rows.status());
  }
  std::cerr << "Copied " << *rows << " rows from " << from << " to " << to << "\n";
  return 0;
}

int RunCommand(const Flags& flags) {
  const sigset_t stop = PrepareProcess();
  const StoreLocation store = StoreLocation::Parse(flags.options.store).value();  // It is checked.
  if (flags.command == Flags::Command::kServe) return Serve(flags, store, stop);
  ExitAtNextSignal(stop);
  return Copy(flags, store);
}

}  // namespace
}  // namespace surefoot::server

int main(int argc, char** argv) {
  const auto flags = surefoot::server::ReadFlags(argc, argv);
  if (const int* exit_status = std::get_if<int>(&flags)) return *exit_status;
  return surefoot::server::RunCommand(std::get<surefoot::server::Flags>(flags));
}
