#include "client/cli/scenarios/server_driver.h"

#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/remote/connection.h"
#include "client/cli/scenarios/scripted_agent.h"
#include "client/cli/scenarios/test_command.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/stop_on_interrupt.h"
#include "planner/base/error.h"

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

class ServerDriver : public CaseDriver {
 public:
  ServerDriver(const client::Client& client, std::stop_token stop)
      : client_(client), stop_(std::move(stop)) {}
  ServerDriver(const ServerDriver&) = delete;
  ServerDriver& operator=(const ServerDriver&) = delete;
  ~ServerDriver() override { DeleteStoredRole(); }

  absl::StatusOr<v1::Plan> Plan(const Scenario& scenario, const Case& test) override {
    v1::PlanRequest request;
    *request.mutable_role() = scenario.role;
    *request.mutable_state() = test.situation.state();
    *request.mutable_objects() = test.situation.objects();
    *request.mutable_options()->mutable_goals() = test.situation.goals();
    request.mutable_options()->set_strategy(test.strategy);
    request.mutable_options()->set_max_goals(test.max_goals);
    return client_.Plan(request, stop_);
  }

  absl::StatusOr<RunRecord> Run(const Scenario& scenario, const Case& test) override {
    if (stored_for_ != &scenario) SUREFOOT_TRY(StoreRole(scenario));
    v1::CreateInstanceRequest request = test.situation;
    request.set_name(ScratchName());
    request.set_role(stored_role_);
    v1::CreateInstanceResponse created;
    SUREFOOT_TRY(client_.Call(request, created));
    absl::StatusOr<RunRecord> run = RunScriptedAgent(test, created.instance(), client_, stop_);
    DeleteScratch<v1::DeleteInstanceRequest, v1::DeleteInstanceResponse>(client_, request.name());
    return run;
  }

 private:
  absl::Status StoreRole(const Scenario& scenario) {
    DeleteStoredRole();
    v1::PutRoleRequest request;
    *request.mutable_role() = scenario.role;
    request.mutable_role()->set_name(ScratchName());
    SUREFOOT_TRY(client_.Call<v1::PutRoleResponse>(request).status());
    stored_role_ = request.role().name();
    stored_for_ = &scenario;
    return absl::OkStatus();
  }

  void DeleteStoredRole() {
    if (std::exchange(stored_for_, nullptr) == nullptr) return;
    DeleteScratch<v1::DeleteRoleRequest, v1::DeleteRoleResponse>(client_, stored_role_);
  }

  const client::Client& client_;
  const std::stop_token stop_;
  const Scenario* stored_for_ = nullptr;  // Whose role is on the server, if any.
  std::string stored_role_;
};

}  // namespace

Outcome RunTestsOnServer(const Invocation& invocation) {
  SUREFOOT_ASSIGN_OR_RETURN(const Connection connection, Connect(invocation.server));
  const StopOnInterrupt stop;
  ServerDriver server(connection.client, stop.token());
  return RunTests(invocation, &server);
}

}  // namespace surefoot::cli
