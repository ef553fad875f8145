// `surefoot`. Loading gRPC and the server's libraries takes longer than most plans do, so this
// program links neither, and hands the commands that need them to `surefoot-grpc` beside it.

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "client/cli/command_line/command_line.h"
#include "client/cli/offline/commands.h"

namespace surefoot::cli {
namespace {

// Returns only if it fails.
absl::Status HandOver(char** argv) {
  std::error_code no_proc;
  std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", no_proc);
  if (no_proc) program = argv[0];
  program.replace_filename("surefoot-grpc");
  execvp(program.c_str(), argv);
  return absl::FailedPreconditionError(absl::StrCat(
      "this command needs ", program.string(), ", which cannot be run: ", std::strerror(errno)));
}

}  // namespace
}  // namespace surefoot::cli

int main(int argc, char** argv) {
  namespace cli = surefoot::cli;
  const auto parsed = cli::ParseCommandLine(argc, argv);
  if (const auto* exit = std::get_if<cli::Exit>(&parsed)) return cli::Conclude(*exit);
  const std::optional<cli::Outcome> outcome = cli::RunOffline(std::get<cli::Invocation>(parsed));
  return cli::Conclude(outcome ? *outcome : cli::HandOver(argv));
}
