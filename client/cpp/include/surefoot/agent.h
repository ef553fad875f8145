#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "surefoot/binding.h"
#include "surefoot/client.h"

namespace surefoot::client {

struct RoleFile {
  std::filesystem::path path;
};

// A role that the service has already.
struct RoleName {
  std::string name;
};

// Unless it is a RoleName, the role is stored first.
using RoleSource = std::variant<RoleFile, RoleName, v1::Source, v1::Role>;

struct AttachOptions {
  RoleSource role;
  // If empty, the service names a new instance.
  std::string instance;
  Objects objects;
  DoubtHook on_doubt;  // In place of the binding's.
  bool create = true;  // False needs the instance to exist.
  // Store the role even if it equals an earlier version, and so undoes a later one.
  bool update_role = false;
};

struct RunOptions {
  // Run these instead of planning. Present and empty runs nothing.
  std::optional<std::vector<v1::Step>> steps;
  v1::PlanOptions plan;
  int max_replans = 0;
  // The longest that the run waits for an effect or a pause, before it ends as WAITING: 5 minutes.
  std::optional<absl::Duration> max_wait;
  // Repeating one replays that run's results and runs no body.
  std::string request_id;
  std::function<void(const v1::Plan&)> on_plan;
  std::function<void(const v1::StepResult&)> on_step;
  // Ends the run. A body that is running sees it as cancellation, and is waited for.
  std::stop_token stop;
};

struct MaintainOptions {
  // For every run; its `stop` ends Maintain. It may have no `request_id`.
  RunOptions run;
  // The longest time between two runs, and so between two readings of the sensors.
  absl::Duration period = absl::Seconds(5);
  // The pause after an error, a run that failed having run a body, or runs that keep repeating
  // their steps less than this far apart. It doubles up to the most.
  absl::Duration backoff = absl::Seconds(1);
  absl::Duration max_backoff = absl::Minutes(1);
  // Told of every run's result, or of the error in its place.
  std::function<void(const absl::StatusOr<v1::RunResult>&)> on_result;
};

// An instance on the service, kept in step with the fields of a Binding.
//
// Fields, sensors, bodies and hooks are used only inside these methods, on the caller's thread.
// A call made while another is under way gets ABORTED, except that Wake is always safe.
class Agent {
 public:
  // Creates the instance from the fields or, if it exists, loads the fields from it.
  static absl::StatusOr<Agent> Attach(const Client& client, Binding binding, AttachOptions options);

  Agent(Agent&&) noexcept;
  Agent& operator=(Agent&&) noexcept;
  ~Agent();

  // The names of the executed actions. For a run that fails, FailedRunOf(error) has the result.
  absl::StatusOr<std::vector<std::string>> Think(const RunOptions& options = {});
  // These two give the result even of a run that failed.
  absl::StatusOr<v1::RunResult> ExecuteViaHandle(const RunOptions& options = {});
  absl::StatusOr<v1::RunResult> Run(v1::RunMode mode, const RunOptions& options = {});

  // What Think would do now, with `what_if` laid over the state. Stores nothing.
  absl::StatusOr<v1::Plan> Plan(const v1::PlanOptions& options = {}, const State& what_if = {},
                                const std::stop_token& stop = {});

  // Thinks whenever someone else changes the state, Wake is called or the period has passed.
  // Returns OK once stopped, or an error that trying again would not mend.
  absl::Status Maintain(const MaintainOptions& options = {});
  // Says that fields or sensors have changed. Maintain thinks now, unless it is backing off. If an
  // interruptible body is out, they are reported, which may stop it.
  void Wake();

  // Delivers a result that the service has not acknowledged, and loads others' changes.
  absl::Status Refresh();
  absl::Status AddObjects(const Objects& objects);
  // Their entries go too. During a run, use Client::Update.
  absl::Status RemoveObjects(const std::vector<std::string>& names);

  const std::string& instance() const;
  const v1::Role& role() const;
  // The role's objects and the instance's, each under its type and that type's ancestors.
  const Objects& objects() const;

 private:
  struct Parts;
  explicit Agent(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace surefoot::client
