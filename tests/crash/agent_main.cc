// crash_agent FOLDER REPLICAS AGENT SEED: one of the processes that crash_suite starts and kills.

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <thread>

#include "tests/crash/agent.h"

int main(int argc, char** argv) {
  namespace crash = surefoot::crash;
  if (argc != 5) return 2;
  const pid_t suite = getppid();
  const crash::Site site{.folder = argv[1], .replicas = std::stoi(argv[2])};
  for (int instance = 0; instance < crash::kInstances; ++instance) {
    if (crash::AgentOf(instance) != std::stoi(argv[3])) continue;
    std::thread(crash::WorkAsAgent, site, instance, std::stoull(argv[4]) + instance).detach();
  }
  while (getppid() == suite) sleep(1);
  std::_Exit(1);
}
