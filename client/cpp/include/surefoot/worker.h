#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "surefoot/agent.h"

namespace surefoot::client {

// The hooks may be called from several threads at once.
struct ServeOptions {
  RoleSource role;
  bool update_role = false;  // As in AttachOptions.
  // The most instances that are worked on at once, each on a thread of its own.
  int concurrency = 1;
  v1::PlanOptions plan;  // It may have no goals.
  int max_replans = 100;
  absl::Duration max_wait = absl::Seconds(1);
  std::function<void(const std::string& instance, const v1::StepResult&)> on_step;
  // Told of every run's result, or of the error in its place.
  std::function<void(const std::string& instance, const absl::StatusOr<v1::RunResult>&)> on_result;
  // Told why the worker gets no work. By default this goes to standard error.
  std::function<void(const absl::Status&)> on_error;
  // A graceful stop: the bodies that are running finish, and no others start.
  std::stop_token stop;
};

// Binds a fresh object, which the binding must own. The instance's state is loaded into it
// afterwards. It is also called with an empty instance, to check the binding against the role.
using BindInstance = std::function<absl::StatusOr<Binding>(const v1::Instance&)>;

// Works on the role's instances as the service hands them out. Returns OK once stopped, or an error
// that trying again would not mend.
absl::Status Serve(const Client& client, const BindInstance& bind, const ServeOptions& options);

}  // namespace surefoot::client
