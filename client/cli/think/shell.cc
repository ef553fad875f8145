#include "client/cli/think/shell.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"

namespace surefoot::cli {
namespace {

constexpr absl::Duration kGraceAfterStop = absl::Seconds(5);
constexpr size_t kLongestLine = 64 << 10;

// A pipe from the command, which hands on what arrives in lines.
class LinePipe {
 public:
  explicit LinePipe(std::function<void(absl::string_view)> on_line) : on_line_(std::move(on_line)) {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) ends_ = {-1, -1};
  }
  LinePipe(const LinePipe&) = delete;
  LinePipe& operator=(const LinePipe&) = delete;
  ~LinePipe() {
    for (int& end : ends_) Close(end);
  }

  int read_end() const { return ends_[0]; }
  int write_end() const { return ends_[1]; }
  void CloseWriteEnd() { Close(ends_[1]); }

  // Requires that poll() found the pipe ready.
  void Read() {
    std::array<char, kLongestLine> buffer;
    const ssize_t size = read(read_end(), buffer.data(), buffer.size());
    if (size == 0) Close(ends_[0]);
    if (size <= 0) return;
    pending_.append(buffer.data(), size);
    absl::string_view rest = pending_;
    for (size_t end; (end = rest.find('\n')) != absl::string_view::npos;) {
      on_line_(absl::StripSuffix(rest.substr(0, end), "\r"));
      rest.remove_prefix(end + 1);
    }
    pending_.erase(0, pending_.size() - rest.size());
    if (pending_.size() > kLongestLine) on_line_(std::exchange(pending_, {}));
  }

  // Takes what is there without waiting for the pipe to close, since a process that the command
  // left in the background may hold it open.
  void Drain() {
    int waiting = 0;
    if (read_end() >= 0) ioctl(read_end(), FIONREAD, &waiting);
    for (; waiting > 0; waiting -= static_cast<int>(kLongestLine)) Read();
    if (!pending_.empty()) on_line_(std::exchange(pending_, {}));
  }

 private:
  static void Close(int& end) {
    if (end >= 0) close(std::exchange(end, -1));
  }

  std::function<void(absl::string_view)> on_line_;
  std::array<int, 2> ends_{};
  std::string pending_;
};

std::vector<char*> CStrings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// The shell leads a session of its own, so that Ctrl-C comes to us alone, and so that all that
// it starts can be signalled together.
absl::StatusOr<pid_t> SpawnShell(const ShellCommand& command, int output, int error_output) {
  std::vector<std::string> words = {"sh", "-c", command.text, "sh"};
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  std::vector<std::string> variables;
  variables.reserve(command.environment.size());
  for (const auto& [name, value] : command.environment) {
    variables.push_back(absl::StrCat(name, "=", value));
  }

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, error_output, STDERR_FILENO);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  pid_t shell = 0;
  const int error = output < 0 || error_output < 0
                        ? EMFILE
                        : posix_spawn(&shell, "/bin/sh", &files, &attributes,
                                      CStrings(words).data(), CStrings(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return shell;
  return absl::InternalError(absl::StrCat("cannot start /bin/sh: ", std::strerror(error)));
}

void ReadBriefly(LinePipe& first, LinePipe& second) {
  std::array<pollfd, 2> pipes = {{{first.read_end(), POLLIN}, {second.read_end(), POLLIN}}};
  // Once both are closed, the shell is most likely about to exit.
  const bool closed = first.read_end() < 0 && second.read_end() < 0;
  poll(pipes.data(), pipes.size(), closed ? 1 : 20);
  if (pipes[0].revents != 0) first.Read();
  if (pipes[1].revents != 0) second.Read();
}

}  // namespace

Variables InheritedVariables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  return variables;
}

absl::StatusOr<ShellEnding> RunShell(const ShellCommand& command) {
  LinePipe output(command.on_output);
  LinePipe error_output(command.on_error_output);
  // If our parent ignored this signal, the shell's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  const absl::StatusOr<pid_t> shell =
      SpawnShell(command, output.write_end(), error_output.write_end());
  if (!shell.ok()) return shell.status();
  output.CloseWriteEnd();
  error_output.CloseWriteEnd();

  ShellEnding ending;
  absl::Time kill_time = absl::InfiniteFuture();
  int status = 0;
  while (waitpid(*shell, &status, WNOHANG) == 0) {
    if (!ending.stopped && command.should_stop()) {
      ending.stopped = true;
      kill(-*shell, SIGTERM);
      kill_time = absl::Now() + kGraceAfterStop;
    }
    if (absl::Now() > kill_time) kill(-*shell, SIGKILL);
    ReadBriefly(output, error_output);
  }
  // The shell may have gone at once, and left children to finish what they were doing.
  while (ending.stopped && kill(-*shell, absl::Now() > kill_time ? SIGKILL : 0) == 0 &&
         absl::Now() <= kill_time + absl::Milliseconds(100)) {
    ReadBriefly(output, error_output);
  }
  output.Drain();
  error_output.Drain();
  ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return ending;
}

}  // namespace surefoot::cli
