#include "client/cli/scenarios/case_runner.h"

#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/cli/scenarios/judge.h"
#include "client/cli/scenarios/scripted_agent.h"
#include "client/cli/terminal/console.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/expressions/text.h"

namespace surefoot::cli {
namespace {

std::string ScratchName() {
  std::random_device random;
  return absl::StrFormat("surefoot_test_%08x%08x", random(), random());
}

template <typename Request, typename Response>
void DeleteScratch(const client::Client& client, const std::string& name) {
  Request request;
  request.set_name(name);
  const absl::Status status = client.Call<Response>(request).status();
  if (status.ok() || absl::IsNotFound(status)) return;
  PrintWarning(absl::StrCat(name, " is left on the server: ", status.message()));
}

bool StopsEveryCase(const absl::Status& error) {
  return absl::IsUnavailable(error) || absl::IsUnauthenticated(error) ||
         absl::IsPermissionDenied(error);
}

}  // namespace

CaseRunner::CaseRunner(const Scenario& scenario, const client::Client& client, std::stop_token stop)
    : scenario_(scenario), client_(client), stop_(std::move(stop)) {}

CaseRunner::~CaseRunner() {
  if (stored_role_.empty()) return;
  DeleteScratch<v1::DeleteRoleRequest, v1::DeleteRoleResponse>(client_, stored_role_);
}

absl::StatusOr<CaseReport> CaseRunner::Run(const Case& test) {
  CaseReport report;
  report.set_filename(Printable(scenario_.filename));
  report.set_line(test.line);
  report.set_role(scenario_.role.name());
  report.set_name(test.name);
  const absl::Time start = absl::Now();
  absl::Status status = test.run_mode ? Execute(test, report) : Plan(test, report);
  if (StopsEveryCase(status)) return status;
  if (!status.ok()) report.set_error(std::string(status.message()));
  report.set_passed(status.ok() && report.error().empty() && report.mismatches().empty());
  WriteDuration(absl::Now() - start, *report.mutable_duration());
  return report;
}

absl::Status CaseRunner::Plan(const Case& test, CaseReport& report) const {
  v1::PlanRequest request;
  *request.mutable_role() = scenario_.role;
  *request.mutable_state() = test.situation.state();
  *request.mutable_objects() = test.situation.objects();
  *request.mutable_options()->mutable_goals() = test.situation.goals();
  request.mutable_options()->set_strategy(test.strategy);
  const absl::StatusOr<v1::Plan> plan = client_.Plan(request, stop_);
  SUREFOOT_TRY(plan.status());
  JudgePlan(test, *plan, report);
  return absl::OkStatus();
}

absl::Status CaseRunner::Execute(const Case& test, CaseReport& report) {
  if (stored_role_.empty()) SUREFOOT_TRY(StoreRole());
  v1::CreateInstanceRequest request = test.situation;
  request.set_name(ScratchName());
  request.set_role(stored_role_);
  v1::CreateInstanceResponse created;
  SUREFOOT_TRY(client_.Call(request, created));

  const absl::StatusOr<RunRecord> run = RunScriptedAgent(test, created.instance(), client_, stop_);
  DeleteScratch<v1::DeleteInstanceRequest, v1::DeleteInstanceResponse>(client_, request.name());
  SUREFOOT_TRY(run.status());
  JudgeRun(test, *run, report);
  return absl::OkStatus();
}

absl::Status CaseRunner::StoreRole() {
  v1::PutRoleRequest request;
  *request.mutable_role() = scenario_.role;
  request.mutable_role()->set_name(ScratchName());
  SUREFOOT_TRY(client_.Call<v1::PutRoleResponse>(request).status());
  stored_role_ = request.role().name();
  return absl::OkStatus();
}

}  // namespace surefoot::cli
