#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.h"

namespace surefoot::testing {

// A child process, killed with the object if it still runs. Its output goes to files.
class Process {
 public:
  // `environment` holds NAME=value entries to add. SUREFOOT_* variables are not inherited.
  explicit Process(const std::vector<std::string>& command,
                   const std::vector<std::string>& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void Signal(int signal);
  bool Running();
  // The exit status, or 128 plus the signal that ended it.
  int Wait();

  // All that it has written so far.
  std::string Stdout() const { return ReadFile(output_ / "stdout"); }
  std::string Stderr() const { return ReadFile(output_ / "stderr"); }

 private:
  void Reap(int options);

  ScratchFolder output_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

// Polls until the condition holds. Gives up, returning false, only after a very generous time.
bool Eventually(const std::function<bool()>& condition);

}  // namespace surefoot::testing
