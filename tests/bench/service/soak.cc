// Whether the server's memory, file and speed hold steady under agents of the C++ library.

#include <atomic>
#include <iostream>
#include <stop_token>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "surefoot/agent.h"
#include "tests/bench/service/callers.h"
#include "tests/bench/service/target.h"

namespace surefoot::bench {
namespace {

constexpr int kSoakAgents = 64;
constexpr int kSoakMinutes = 10;

// Goes through the stages again and again, with the library's defaults, and counts its steps.
void RepeatStages(const std::stop_token& stop, const client::Client& connection,
                  const std::string& instance, std::atomic<int64_t>& steps) {
  client::State state;
  const client::Body do_as_predicted = [&](client::Context& step) {
    for (const auto& [name, value] : step.predicted()) state[name] = value;
    return absl::OkStatus();
  };
  auto agent = client::Agent::Attach(
      connection, {.other_fields = client::FieldsIn(state), .other_actions = do_as_predicted},
      {.role = client::RoleName{"Stages"}, .instance = instance});
  if (!agent.ok()) Fail(agent.status().ToString());
  while (!stop.stop_requested()) {
    state["stage"].set_int_value(0);
    const auto executed = agent->Think();
    if (!executed.ok()) Fail(executed.status().ToString());
    steps += std::ssize(*executed);
  }
}

}  // namespace

void MeasureSoak(const Settings& settings) {
  Target target(settings, {{"--retention", "30s"}});
  target.PutRole(StagesRole("Stages"));
  std::vector<client::Client> connections;
  for (const testing::Surefootd& server : target.servers()) {
    connections.push_back(
        client::Client::Connect({.address = server.address(), .use_environment = false}).value());
  }

  std::atomic<int64_t> steps = 0;
  std::vector<std::jthread> agents;
  agents.reserve(kSoakAgents);
  for (int i = 0; i < kSoakAgents; ++i) {
    agents.emplace_back(RepeatStages, connections[i % connections.size()],
                        absl::StrCat("Stages-", i), std::ref(steps));
  }
  for (int minute = 1; minute <= kSoakMinutes; ++minute) {
    const absl::Duration cpu_before = target.Cpu();
    absl::SleepFor(absl::Minutes(1));
    const auto taken = static_cast<double>(steps.exchange(0));
    const double cpu = absl::ToDoubleMicroseconds(target.Cpu() - cpu_before) / taken;
    std::cout
        << absl::StrFormat(
               "minute %2d: %6.0f steps/s, %5.1f µs CPU, %5.1f MB of memory, %6.1f MB of file\n",
               minute, taken / 60, cpu, target.MemoryMb(), target.StoreFileMb())
        << std::flush;
  }
}

}  // namespace surefoot::bench
