#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "tests/bench/service/load.h"
#include "tests/support/surefootd.h"

namespace surefoot::bench {

struct Settings {
  std::string store;  // Empty for a new SQLite file.
  int replicas = 1;
  std::string server = testing::Surefootd::Built();  // The program to measure.
  std::string baseline;  // Another, for `ratios` to measure in turn with it, if set.
  std::string scene;     // The only one to play, if set.
};

// What some load cost. Times are in microseconds.
struct Cost {
  double rate = 0;  // A second.
  double cpu = 0;   // The server's, for each.
  double p50 = 0;
  double p99 = 0;
};

// Real servers under test, with the roles Soldier and Endless.
class Target {
 public:
  explicit Target(const Settings& settings, testing::Surefootd::Flags flags = {});

  // Kills the servers and starts others on the same store. Returns how long they took to listen.
  absl::Duration Restart();

  void PutRole(const std::string& yaml);
  // Instances named `ROLE-0`, `ROLE-1` and so on, from `first` up to `end`.
  void CreateInstances(const std::string& role, int first, int end, int stage = 1);

  // The cost of a step, for `agents` at once. `instance` maps an agent to its next instance's
  // number.
  Cost RunSteps(const std::string& rpc, const std::string& role, int agents, absl::Duration time,
                const std::function<int(int)>& instance = std::identity(), bool request_ids = true);
  // The cost of a call.
  Cost Measure(const Load& load);

  const std::vector<Channel>& channels() const { return channels_; }
  const std::deque<testing::Surefootd>& servers() const { return servers_; }
  // Sums over the servers of a field of /proc/PID/status, such as VmRSS (in KiB) or Threads.
  int64_t Status(const std::string& field) const;
  double MemoryMb() const { return static_cast<double>(Status("VmRSS")) * 1024 / 1e6; }
  double StoreFileMb() const;
  absl::Duration Cpu() const;

 private:
  testing::ScratchFolder folder_;
  std::string program_;
  int replicas_;
  testing::Surefootd::Flags flags_;
  std::deque<testing::Surefootd> servers_;
  std::vector<Channel> channels_;
};

// A role whose plan is ten guarded steps, with `variables` variables in all.
std::string StagesRole(const std::string& name, int variables = 1);

// A field of /proc/PID/status, or 0 if the process has ended.
int64_t StatusOf(pid_t process, const std::string& field);
absl::Duration CpuOf(const testing::Process& process);
Cost CostOf(Samples samples, int64_t count, absl::Duration cpu, absl::Duration time);
void PrintCost(const std::string& label, const Cost& cost);
void PrintFigure(const std::string& name, double value);

// The parts of the benchmark.
void MeasureRatios(const Settings& settings);
void MeasureWaitingRuns(const Settings& settings);
void MeasureManyInstances(const Settings& settings);
void MeasureLargeStates(const Settings& settings);
void MeasureContention(const Settings& settings);
void MeasureHeavyUse(const Settings& settings);
void MeasureWorkers(const Settings& settings);
void MeasurePassingParcels(const Settings& settings);
void MeasureSoak(const Settings& settings);
void MeasureOtherRpcs(const Settings& settings);

}  // namespace surefoot::bench
