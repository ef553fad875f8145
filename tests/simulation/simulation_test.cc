#include "tests/simulation/simulation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "absl/strings/match.h"
#include "tests/search/seeds.h"

namespace surefoot::simulation {
namespace {

using ::testing::IsEmpty;

TEST(Simulation, KeepsTheGuarantees) {
  Outcome total;
  int seeds = 0;
  for (const uint64_t seed : Seeds(40)) {
    SCOPED_TRACE(absl::StrCat("to see it again: ./dev test simulation 1 ", seed));
    const Outcome outcome = Simulate(seed);
    if (std::getenv("SUREFOOT_SHOW_LEDGERS") != nullptr) std::cout << outcome.ledgers << "\n";
    EXPECT_THAT(outcome.findings.lost, IsEmpty());
    EXPECT_THAT(outcome.findings.twice, IsEmpty());
    EXPECT_THAT(outcome.findings.errors, IsEmpty());
    if (HasFailure()) return;
    ++seeds;
    total.crashes += outcome.crashes;
    total.failed_commits += outcome.failed_commits;
    total.lost_races += outcome.lost_races;
    total.findings.bodies += outcome.findings.bodies;
    total.findings.resolutions += outcome.findings.resolutions;
    total.findings.replays += outcome.findings.replays;
    total.findings.fenced += outcome.findings.fenced;
  }
  // The executions must have reached the cases that matter.
  const std::map<std::string, int> counts = {
      {"bodies", total.findings.bodies},          {"crashes", total.crashes},
      {"failed_commits", total.failed_commits},   {"fenced", total.findings.fenced},
      {"lost_races", total.lost_races},           {"replays", total.findings.replays},
      {"resolutions", total.findings.resolutions}};
  std::cout << "seeds=" << seeds;
  for (const auto& [name, count] : counts) {
    std::cout << " " << name << "=" << count;
    EXPECT_GE(count, seeds / 10) << name;
  }
  std::cout << "\n";
}

TEST(Simulation, ASeedGivesTheSameExecutionEveryTime) {
  for (const uint64_t seed : {0, 1, 2}) {
    EXPECT_TRUE(Simulate(seed).ledgers == Simulate(seed).ledgers) << "seed " << seed;
  }
  EXPECT_FALSE(Simulate(1).ledgers == Simulate(2).ledgers);
}

struct Fault {
  std::string name;
  Plant plant;
  std::string finding;  // Some of its words.
};

class Planted : public ::testing::TestWithParam<Fault> {};

TEST_P(Planted, IsFound) {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    const crash::Findings findings = Simulate(seed, GetParam().plant).findings;
    for (const auto* kind : {&findings.twice, &findings.lost, &findings.errors}) {
      for (const std::string& finding : *kind) {
        if (absl::StrContains(finding, GetParam().finding)) return;
      }
    }
  }
  FAIL() << "no seed shows " << GetParam().name;
}

std::vector<Fault> Faults() {
  return {
      {"NoRevisionCheck", {"revision + 1 = $2", "true"}, "guard was not atomic"},
      {"DispatchNotStored",
       {"dispatch = $4", "dispatch = iif($4 IS NULL, $4, x'')"},
       "no such dispatch"},
      {"DoubtsForgotten",
       {"FROM doubts WHERE instance = i.id", "FROM doubts WHERE false"},
       "dealt with before"},
      {"MemoryForgotten",
       {"FROM memories WHERE instance = i.id", "FROM memories WHERE false"},
       "a key was dropped"},
      {"RequestIdsForgotten",
       {"AND request_id = $2", "AND request_id = $2 AND false"},
       "had a run already"},
      {"FailedCommitsAcknowledged", {.hide_failed_commits = true}, "no such result"},
      {"BatchOverwritesNewerValue", {"WHERE instance_values.revision < $4", ""}, "`update` was"},
      {"InitialValuesNotPinned",
       {"AND name BETWEEN $2 AND $3", "AND $2 > $3"},
       "changed the state"},
      {"LeasesNeverEnd", {"{now} + $2", "$2 * 1000000"}, "came to a halt"},
  };
}

INSTANTIATE_TEST_SUITE_P(, Planted, ::testing::ValuesIn(Faults()),
                         [](const auto& fault) { return fault.param.name; });

}  // namespace
}  // namespace surefoot::simulation
