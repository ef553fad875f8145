#include "tests/crash/campaign.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <functional>
#include <memory>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "tests/crash/outsider.h"
#include "tests/support/surefootd.h"

namespace surefoot::crash {
namespace {

using testing::Eventually;
using testing::Process;

constexpr int kKilled = 128 + SIGKILL;
constexpr int kKillsPerPause = 40;
constexpr int kKillsPerDatabaseRestart = 100;

bool AnyBody(int /*instance*/, const Entry& /*body*/) { return true; }

class Campaign {
 public:
  explicit Campaign(const Settings& settings)
      : settings_(settings),
        site_{.folder = folder_ / "site", .replicas = settings.replicas},
        random_(settings.seed),
        agents_(kAgents),
        servers_(settings.replicas) {
    std::filesystem::create_directory(site_.folder);
    for (int i = 0; i < kInstances; ++i) {
      ledgers_.push_back(std::make_unique<Ledger>(site_.LedgerPath(i)));
    }
  }

  Outcome Run() {
    SetUp();
    while (going() && outcome_.kills() < settings_.kills) Strike();
    if (going() && settings_.planted_fault.empty()) AwaitRecovery();
    if (going()) Conclude();
    if (!outcome_.findings.clean() && settings_.planted_fault.empty()) {
      servers_.clear();
      outcome_.evidence =
          std::filesystem::temp_directory_path() / absl::StrCat("surefoot-crash-", getpid());
      std::filesystem::rename(site_.folder, outcome_.evidence);
    }
    return outcome_;
  }

 private:
  using BodyFilter = std::function<bool(int instance, const Entry& body)>;

  void SetUp() {
    for (int replica = 0; replica < site_.replicas; ++replica) StartServer(replica);
    if (going() && !OpenShops(site_)) Fail("cannot create the instances; is the store empty?");
    if (!going()) return;
    for (int agent = 0; agent < kAgents; ++agent) StartAgent(agent);
    for (int i = 0; i < kInstances; ++i) updaters_.emplace_back(Meddle, site_, i, random_());
    AwaitBodies(kInstances, AnyBody);
  }

  // The rarer blows come early in their period, so that a short campaign has them too.
  void Strike() {
    if (site_.replicas > 1 && outcome_.kills() > outcome_.pauses * kKillsPerPause) {
      return PauseServer(Below(site_.replicas));
    }
    if (!settings_.restart_database.empty() &&
        outcome_.kills() > outcome_.database_restarts * kKillsPerDatabaseRestart + 5) {
      return RestartDatabase();
    }
    // A killed replica's runs hold their instances for a lease, which makes its kills slow.
    const int server_percent = site_.replicas > 1 ? 25 : 50;
    const int roll = Below(100);
    if (roll < 2) return ShutDownServer(Below(site_.replicas));
    if (roll < server_percent) return KillServer(Below(site_.replicas));
    KillAgent(Below(kAgents));
  }

  void KillAgent(int agent) {
    AwaitBody([&](int instance, const Entry&) { return AgentOf(instance) == agent; });
    for (int i = 0; i < kInstances; ++i) {
      if (AgentOf(i) == agent) ledgers_[i]->Write("blow id=", outcome_.kills());
    }
    End(*agents_[agent], SIGKILL);
    ++outcome_.agent_kills;
    StartAgent(agent);
  }

  void KillServer(int replica) {
    AwaitBodyOn(replica);
    for (const auto& ledger : ledgers_) {
      ledger->Write("blow id=", outcome_.kills(), " replica=", replica);
    }
    End(*servers_[replica], SIGKILL);
    ++outcome_.server_kills;
    StartServer(replica);
  }

  void ShutDownServer(int replica) {
    AwaitBodyOn(replica);
    End(*servers_[replica], SIGTERM);
    ++outcome_.shutdowns;
    StartServer(replica);
  }

  // It wakes only after another replica has written to every instance, whatever locks it held.
  void PauseServer(int replica) {
    AwaitBodyOn(replica);
    servers_[replica]->Signal(SIGSTOP);
    absl::SleepFor(kLease * 1.25);
    if (!CanWriteAll(site_, (replica + 1) % site_.replicas, ++outcome_.pauses)) {
      Fail("a paused replica keeps the others from writing");
    }
    servers_[replica]->Signal(SIGCONT);
  }

  void RestartDatabase() {
    AwaitBody(AnyBody);
    Process command({"bash", "-c", settings_.restart_database});
    if (command.Wait() != 0) Fail("the database did not restart: " + command.Stderr());
    ++outcome_.database_restarts;
  }

  // Counts the victim's bodies, not time, so that it is at work however slow the machine is.
  // With a count of 0 the blow falls on its recovery from the last one.
  void AwaitBody(const BodyFilter& counts) {
    AwaitBodies(Below(10), counts);
    absl::SleepFor(absl::Microseconds(Below(10'000)));
  }

  void AwaitBodies(int bodies, const BodyFilter& counts) {
    std::vector<size_t> seen(kInstances);
    for (int i = 0; i < kInstances; ++i) seen[i] = ledgers_[i]->Entries().size();
    const bool came = Eventually([&] {
      for (int i = 0; i < kInstances; ++i) {
        for (const auto& entries = ledgers_[i]->Entries(); seen[i] < entries.size(); ++seen[i]) {
          bodies -= entries[seen[i]].event == "body" && counts(i, entries[seen[i]]);
        }
      }
      return bodies <= 0;
    });
    if (!came) Fail("the work has come to a halt");
  }

  void AwaitBodyOn(int replica) {
    AwaitBody([&](int, const Entry& body) { return body.Int("replica") == replica; });
  }

  // Left in peace, every instance must get on. A call that hangs is otherwise freed by a kill.
  void AwaitRecovery() {
    constexpr int kEach = 30;
    std::vector<int> bodies(kInstances);
    AwaitBodies(kEach * kInstances,
                [&](int instance, const Entry&) { return ++bodies[instance] <= kEach; });
  }

  // Ends with one more crash of everything, so that the audit sees only what is durable.
  void Conclude() {
    updaters_.clear();
    for (const auto& agent : agents_) End(*agent, SIGKILL);
    for (const auto& server : servers_) End(*server, SIGKILL);
    StartServer(0);
    for (int i = 0; i < kInstances && !servers_[0]->address().empty(); ++i) {
      const auto runs = CloseBooks(site_, i);
      if (!runs) return Fail(InstanceName(i) + " does not come to rest");
      Audit(ledgers_[i]->Entries(), *runs, outcome_.findings);
    }
    End(*servers_[0], SIGTERM);
  }

  void StartAgent(int agent) {
    agents_[agent] = std::make_unique<Process>(
        std::vector<std::string>{SUREFOOT_CRASH_AGENT, site_.folder, absl::StrCat(site_.replicas),
                                 absl::StrCat(agent), absl::StrCat(random_())});
  }

  void StartServer(int replica) {
    std::vector<std::string> environment;
    if (!settings_.planted_fault.empty()) {
      environment = {"LD_PRELOAD=" SUREFOOT_PLANTED_FAULTS,
                     "PLANTED_FAULT=" + settings_.planted_fault};
    }
    const testing::Surefootd::Flags flags = {
        {"--listen", site_.Address(replica)},
        {"--metrics-listen", ""},
        {"--lease", absl::FormatDuration(kLease)},
        {"--store", settings_.store.empty() ? site_.folder + "/store.db" : settings_.store}};
    servers_[replica] = std::make_unique<testing::Surefootd>(flags, environment);
    if (servers_[replica]->address().empty()) {
      Fail("a server did not start: " + servers_[replica]->Stderr());
    }
  }

  // A process that has died by itself, or does not stop cleanly, is an error.
  void End(Process& process, int signal) {
    process.Signal(signal);
    if (!Eventually([&] { return !process.Running(); })) process.Signal(SIGKILL);
    if (process.Wait() == (signal == SIGKILL ? kKilled : 0)) return;
    constexpr size_t kTailBytes = 8000;
    const std::string log = process.Stderr();
    Fail(absl::StrCat("a process ended with status ", process.Wait(), ": ",
                      log.substr(log.size() - std::min(log.size(), kTailBytes))));
  }

  void Fail(std::string why) { outcome_.findings.errors.push_back(std::move(why)); }
  bool going() const { return outcome_.findings.errors.empty(); }
  int Below(int bound) { return static_cast<int>(random_() % bound); }

  const Settings settings_;
  const testing::ScratchFolder folder_;
  const Site site_;
  std::mt19937_64 random_;
  Outcome outcome_;
  std::vector<std::unique_ptr<Ledger>> ledgers_;
  std::vector<std::jthread> updaters_;
  std::vector<std::unique_ptr<Process>> agents_;
  // Last, so that no updater is left waiting for a server that hangs.
  std::vector<std::unique_ptr<testing::Surefootd>> servers_;
};

}  // namespace

Outcome RunCampaign(const Settings& settings) { return Campaign(settings).Run(); }

}  // namespace surefoot::crash
