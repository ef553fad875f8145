// Drives real surefootd processes. docs/performance.md has the method and the figures.

#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "tests/bench/service/bare_server.h"
#include "tests/bench/service/heavy/bystander.h"
#include "tests/bench/service/target.h"

int main(int argc, char** argv) try {
  using namespace surefoot::bench;  // NOLINT(google-build-using-namespace)
  const std::map<std::string, void (*)(const Settings&)> parts = {
      {"ratios", MeasureRatios},           {"waiting", MeasureWaitingRuns},
      {"instances", MeasureManyInstances}, {"variables", MeasureLargeStates},
      {"contention", MeasureContention},   {"heavy", MeasureHeavyUse},
      {"rpcs", MeasureOtherRpcs},          {"soak", MeasureSoak},
      {"workers", MeasureWorkers},         {"parcels", MeasurePassingParcels}};

  Settings settings;
  std::vector<std::string> chosen;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--bare-server" && i + 1 < argc) {
      ServeBare(argv[++i]);
    } else if (argument == "--stand-by" && i + 2 < argc) {
      Bystander::StandBy(argv[i + 1], argv[i + 2]);
      return 0;
    } else if (argument == "--store" && i + 1 < argc) {
      settings.store = argv[++i];
    } else if (argument == "--replicas" && i + 1 < argc) {
      settings.replicas = std::stoi(argv[++i]);
    } else if (argument == "--server" && i + 1 < argc) {
      settings.server = argv[++i];
    } else if (argument == "--baseline" && i + 1 < argc) {
      settings.baseline = argv[++i];
    } else if (argument == "--scene" && i + 1 < argc) {
      settings.scene = argv[++i];
    } else if (parts.contains(argument)) {
      chosen.push_back(argument);
    } else {
      Fail("there is no part named " + argument);
    }
  }
  if (chosen.empty()) chosen = {"ratios"};
  for (const std::string& part : chosen) parts.at(part)(settings);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "service_bench: " << error.what() << "\n";
  return 1;
}
