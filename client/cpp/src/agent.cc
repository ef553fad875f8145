#include "surefoot/agent.h"

#include <atomic>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/cpp/src/attach.h"
#include "client/cpp/src/maintainer.h"
#include "client/cpp/src/session.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"

namespace surefoot::client {

struct Agent::Parts {
  Parts(const Client& client, v1::Role role, Binding binding)
      : session(client, std::make_shared<const v1::Role>(std::move(role)), std::move(binding)) {}

  // This is also what keeps a run from starting while an earlier body is still running.
  template <typename Call>
  auto Alone(const Call& call) -> decltype(call()) {
    if (busy.exchange(true)) return absl::AbortedError("the agent is busy with another call");
    const absl::Cleanup release = [this] { busy = false; };
    return call();
  }

  // Closing the client stops a call too.
  EitherStop StopOrClose(const std::stop_token& stop) {
    return {stop, session.bound().client.transport().closing().get_token()};
  }

  absl::StatusOr<v1::RunResult> RunUntilClosed(v1::RunMode mode, RunOptions options) {
    const EitherStop stop = StopOrClose(options.stop);
    options.stop = stop.token();
    return session.RunThroughOutages(mode, options);
  }

  Session session;
  Maintainer maintainer{session};
  std::atomic<bool> busy = false;
};

absl::StatusOr<Agent> Agent::Attach(const Client& client, Binding binding, AttachOptions options) {
  absl::StatusOr<v1::StoredRole> stored =
      StoreRole(client, binding, options.role, options.update_role);
  SUREFOOT_CLIENT_TRY(stored.status());
  if (options.on_doubt) binding.on_doubt = std::move(options.on_doubt);
  auto parts =
      std::make_unique<Parts>(client, std::move(*stored->mutable_role()), std::move(binding));
  SUREFOOT_CLIENT_TRY(OpenInstance(parts->session, options));
  return Agent(std::move(parts));
}

Agent::Agent(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Agent::Agent(Agent&&) noexcept = default;
Agent& Agent::operator=(Agent&&) noexcept = default;
Agent::~Agent() = default;

absl::StatusOr<std::vector<std::string>> Agent::Think(const RunOptions& options) {
  return parts_->Alone([&]() -> absl::StatusOr<std::vector<std::string>> {
    absl::StatusOr<v1::RunResult> result = parts_->RunUntilClosed(v1::RUN_MODE_THINK, options);
    SUREFOOT_CLIENT_TRY(result.status());
    if (!result->success()) {
      parts_->session.FillState(*result);
      return PlanningFailure(*result);
    }
    std::vector<std::string> executed;
    for (const v1::StepResult& step : result->steps()) executed.push_back(step.action());
    return executed;
  });
}

absl::StatusOr<v1::RunResult> Agent::ExecuteViaHandle(const RunOptions& options) {
  return Run(v1::RUN_MODE_HANDLE, options);
}

absl::StatusOr<v1::RunResult> Agent::Run(v1::RunMode mode, const RunOptions& options) {
  return parts_->Alone([&] {
    absl::StatusOr<v1::RunResult> result = parts_->RunUntilClosed(mode, options);
    if (result.ok()) parts_->session.FillState(*result);
    return result;
  });
}

absl::StatusOr<v1::Plan> Agent::Plan(const v1::PlanOptions& options, const State& what_if,
                                     const std::stop_token& stop) {
  const EitherStop either = parts_->StopOrClose(stop);
  return parts_->Alone([&] { return parts_->session.Plan(options, what_if, either.token()); });
}

absl::Status Agent::Maintain(const MaintainOptions& options) {
  const EitherStop stop = parts_->StopOrClose(options.run.stop);
  MaintainOptions until_closed = options;
  until_closed.run.stop = stop.token();
  return parts_->Alone([&] { return parts_->maintainer.Maintain(until_closed); });
}

void Agent::Wake() {
  parts_->session.bound().woken.Raise();
  parts_->maintainer.Wake();
}

absl::Status Agent::Refresh() {
  return parts_->Alone([&] { return parts_->session.Refresh().status(); });
}

absl::Status Agent::AddObjects(const Objects& objects) {
  return parts_->Alone([&] { return parts_->session.ChangeObjects(objects, {}); });
}

absl::Status Agent::RemoveObjects(const std::vector<std::string>& names) {
  return parts_->Alone([&] { return parts_->session.ChangeObjects({}, names); });
}

const std::string& Agent::instance() const { return parts_->session.bound().instance; }
const v1::Role& Agent::role() const { return *parts_->session.bound().role; }
const Objects& Agent::objects() const { return parts_->session.bound().mirror.objects(); }

}  // namespace surefoot::client
