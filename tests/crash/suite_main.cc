#include <algorithm>
#include <cstddef>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "tests/crash/campaign.h"

namespace surefoot::crash {
namespace {

constexpr char kUsage[] = R"(Usage: crash_suite [FLAG VALUE]…
  --kills N                  how often to send SIGKILL (1000)
  --seed N                   picks the victims and the moments (1)
  --store URL                an empty PostgreSQL database (a new SQLite file)
  --replicas N               servers on that store; with several, some are also paused (1)
  --restart-database COMMAND a shell command that restarts it
  --plant FAULT              break the servers in a way that planted_faults.cc names
)";

std::optional<Settings> ReadSettings(std::span<char* const> arguments) {
  Settings settings;
  for (; arguments.size() >= 2; arguments = arguments.subspan(2)) {
    const std::string flag = arguments[0];
    const std::string value = arguments[1];
    if (flag == "--store") {
      settings.store = value;
    } else if (flag == "--restart-database") {
      settings.restart_database = value;
    } else if (flag == "--plant") {
      settings.planted_fault = value;
    } else if (!(flag == "--kills" && absl::SimpleAtoi(value, &settings.kills)) &&
               !(flag == "--seed" && absl::SimpleAtoi(value, &settings.seed)) &&
               !(flag == "--replicas" && absl::SimpleAtoi(value, &settings.replicas))) {
      return std::nullopt;
    }
  }
  if (!arguments.empty() || settings.kills < 1 || settings.replicas < 1) return std::nullopt;
  return settings;
}

// A campaign that put little to the test proves nothing, so it must not pass.
void RefuseIdleness(Outcome& outcome) {
  Findings& findings = outcome.findings;
  if (!findings.clean()) return;
  if (std::ssize(findings.hits) * 10 < outcome.kills()) {
    findings.errors.emplace_back("under a tenth of the kills hit a body in flight");
  }
  if (std::min({findings.measurements, findings.updates, findings.resolutions, findings.replays}) ==
      0) {
    findings.errors.emplace_back("some kind of work never happened");
  }
  if (outcome.pauses >= 10 && findings.fenced == 0) {
    findings.errors.emplace_back("no paused replica woke to find its run ended");
  }
}

void PrintFirst(const char* label, const std::vector<std::string>& lines) {
  constexpr size_t kShown = 5;
  for (size_t i = 0; i < std::min(lines.size(), kShown); ++i) {
    std::cout << label << ": " << lines[i] << "\n";
  }
}

void Print(const Outcome& outcome) {
  const Findings& findings = outcome.findings;
  PrintFirst("error", findings.errors);
  PrintFirst("lost", findings.lost);
  PrintFirst("twice", findings.twice);
  if (!outcome.evidence.empty()) std::cout << "the ledgers are in " << outcome.evidence << "\n";
  std::cout << "bodies=" << findings.bodies << " results=" << findings.results
            << " measurements=" << findings.measurements << " updates=" << findings.updates
            << " resolutions=" << findings.resolutions << " replays=" << findings.replays << "\n"
            << "shutdowns=" << outcome.shutdowns << " pauses=" << outcome.pauses
            << " fenced=" << findings.fenced << " database_restarts=" << outcome.database_restarts
            << "\n"
            << "server_kills=" << outcome.server_kills << " agent_kills=" << outcome.agent_kills
            << " hit_a_body=" << findings.hits.size() << " errors=" << findings.errors.size()
            << "\n"
            << "kills=" << outcome.kills() << " lost=" << findings.lost.size()
            << " twice=" << findings.twice.size() << "\n";
}

}  // namespace
}  // namespace surefoot::crash

int main(int argc, char** argv) {
  namespace crash = surefoot::crash;
  const auto settings = crash::ReadSettings(std::span(argv + 1, argc - 1));
  if (!settings) {
    std::cerr << crash::kUsage;
    return 2;
  }
  crash::Outcome outcome = crash::RunCampaign(*settings);
  crash::RefuseIdleness(outcome);
  crash::Print(outcome);
  return outcome.findings.clean() ? 0 : 1;
}
