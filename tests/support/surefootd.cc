#include "tests/support/surefootd.h"

#include <utility>

#include "absl/strings/match.h"

namespace surefoot::testing {
namespace {

std::vector<std::string> CommandFor(const std::string& program, Surefootd::Flags flags) {
  flags.insert(
      {{"--listen", "127.0.0.1:0"}, {"--metrics-listen", "127.0.0.1:0"}, {"--store", ":memory:"}});
  std::vector<std::string> command = {program};
  for (const auto& [flag, value] : flags) command.insert(command.end(), {flag, value});
  return command;
}

std::string LoggedField(const std::string& log, const std::string& name) {
  const std::string opening = "\"" + name + "\":\"";
  const size_t found = log.find(opening);
  if (found == std::string::npos) return "";
  const size_t start = found + opening.size();
  return log.substr(start, log.find('"', start) - start);
}

}  // namespace

std::string Surefootd::Built() { return SUREFOOT_BIN_DIR "/surefootd"; }

Surefootd::Surefootd(Flags flags, const std::vector<std::string>& environment,
                     const std::string& program)
    : Process(CommandFor(program, std::move(flags)), environment) {
  Eventually([&] { return absl::StrContains(Stderr(), R"("msg":"listening")") || !Running(); });
  address_ = LoggedField(Stderr(), "address");
  metrics_address_ = LoggedField(Stderr(), "metrics_address");
}

std::string Surefootd::Fetch(const std::string& path) const {
  Process curl({"curl", "--silent", "--noproxy", "*", "http://" + metrics_address_ + path});
  curl.Wait();
  return curl.Stdout();
}

}  // namespace surefoot::testing
