#pragma once

#include <stop_token>
#include <string>

#include "client/cli/reports.pb.h"
#include "client/cli/scenarios/scenario.h"
#include "surefoot/client.h"

namespace surefoot::cli {

// Runs the cases of one scenario on a server that may be in use: the role is stored under a name
// of its own, each case has its own instance, and all of them are deleted afterwards.
class CaseRunner {
 public:
  CaseRunner(const Scenario& scenario, const client::Client& client, std::stop_token stop);
  CaseRunner(const CaseRunner&) = delete;
  CaseRunner& operator=(const CaseRunner&) = delete;
  ~CaseRunner();

  // The error is for trouble that every other case would meet too, such as a missing server.
  absl::StatusOr<CaseReport> Run(const Case& test);

 private:
  absl::Status Plan(const Case& test, CaseReport& report) const;
  absl::Status Execute(const Case& test, CaseReport& report);
  absl::Status StoreRole();

  const Scenario& scenario_;
  const client::Client& client_;
  const std::stop_token stop_;
  std::string stored_role_;  // Empty until a case needs it.
};

}  // namespace surefoot::cli
