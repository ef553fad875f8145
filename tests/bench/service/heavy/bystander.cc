#include "tests/bench/service/heavy/bystander.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <sstream>

#include "tests/bench/service/heavy/trial.h"

namespace surefoot::bench {
namespace {

std::atomic<bool> dismissed = false;

}  // namespace

Bystander::Bystander(const std::string& address, const std::string& instance)
    : process_({std::filesystem::read_symlink("/proc/self/exe"), "--stand-by", address, instance}) {
  testing::Eventually([&] { return !process_.Stdout().empty() || !process_.Running(); });
}

Bystander::Waits Bystander::Dismiss() {
  process_.Signal(SIGTERM);
  Require(process_.Wait() == 0, "the bystander got: " + process_.Stderr());
  std::istringstream output(process_.Stdout());
  std::string word;
  output >> word;
  Waits waits;
  for (absl::Duration* wait : {&waits.read, &waits.write, &waits.wake}) {
    Require(output >> word && absl::ParseDuration(word, wait), "the bystander gave no times");
  }
  return waits;
}

void Bystander::StandBy(const std::string& address, const std::string& instance) {
  constexpr absl::Duration kPause = absl::Milliseconds(3);
  std::signal(SIGTERM, [](int) { dismissed = true; });
  Client client(Connect(address));
  v1::GetInstanceRequest get;
  get.set_name(instance);
  client.PlanFor(instance);
  std::cout << "ready\n" << std::flush;

  Waits worst;
  const auto time = [](absl::Duration& longest, const auto& call) {
    longest = std::max(longest, TimeOf(call));
  };
  for (int64_t round = 0; !dismissed; ++round) {
    time(worst.read, [&] { client.Serving(); });
    time(worst.read, [&] { client.PlanFor(instance); });
    time(worst.read,
         [&] { Client::Call(client.instances, &v1::InstanceService::Stub::GetInstance, get); });
    time(worst.write, [&] { Client::Check(client.TrySet(instance, "other1", round)); });
    worst.wake = std::max(worst.wake, TimeOf([&] { absl::SleepFor(kPause); }) - kPause);
  }
  std::cout << worst.read << " " << worst.write << " " << worst.wake << "\n";
}

}  // namespace surefoot::bench
