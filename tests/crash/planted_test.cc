// The suite catches real servers that break their promises.

#include <gtest/gtest.h>

#include <iostream>

#include "tests/crash/campaign.h"

namespace surefoot::crash {
namespace {

// One short campaign nearly always catches a fault. The others keep the test from being flaky.
void ExpectCaught(const std::string& fault, std::vector<std::string> Findings::* kind) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const Outcome outcome = RunCampaign({.kills = 8, .seed = seed, .planted_fault = fault});
    const Findings& findings = outcome.findings;
    if ((findings.*kind).empty()) {
      ASSERT_TRUE(findings.errors.empty()) << findings.errors.front();
      continue;
    }
    std::cout << "caught " << fault << ": kills=" << seed * outcome.kills()
              << " lost=" << findings.lost.size() << " twice=" << findings.twice.size() << "\n";
    return;
  }
  FAIL() << "the suite does not catch " << fault;
}

TEST(Planted, SendingBeforeStoring) { ExpectCaught("send-before-store", &Findings::twice); }

TEST(Planted, AcknowledgingBeforeCommitting) {
  ExpectCaught("acknowledge-before-commit", &Findings::lost);
}

TEST(Planted, ForgettingDoubts) { ExpectCaught("forget-doubts", &Findings::twice); }

TEST(Planted, ForgettingRequestIds) { ExpectCaught("forget-request-ids", &Findings::twice); }

}  // namespace
}  // namespace surefoot::crash
