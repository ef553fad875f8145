#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "client/cli/remote/fetch.h"
#include "client/cli/remote/scratch_folder.h"
#include "client/cli/think/bindings.h"
#include "client/cli/think/shell.h"
#include "planner/semantics/messages.h"
#include "surefoot/binding.h"
#include "surefoot/errors.h"

namespace surefoot::cli {

// An agent whose bodies and sensors are shell commands, run in the current folder.
class ShellAgent {
 public:
  struct Observer {
    std::function<void(const std::string& step)> on_start;
    std::function<void(absl::string_view line)> on_output;
  };

  // `world` is that of the instance, as far as it is known. The references must outlive the agent.
  ShellAgent(const Bindings& bindings, std::string instance, std::shared_ptr<const World> world,
             const Client& client, std::unique_ptr<ScratchFolder> scratch, Observer observer);

  client::Binding MakeBinding();

  // Changes the agent's own state, which its next message reports.
  absl::Status Report(const StateMap& values);

 private:
  absl::Status RunBody(client::Context& step);
  absl::StatusOr<v1::Resolution> RunDoubtCommand(const v1::Doubt& doubt);
  // `assumed` stands for whatever the command's report file leaves out.
  absl::StatusOr<client::FailedOptions> TakeReportFile(const StateMap& assumed);
  // For a Context or a Doubt.
  template <typename Step>
  absl::StatusOr<Variables> StepEnvironment(const Step& step, const std::string& run_id) const;

  absl::Status Sense(const std::string& variable, StateMap& report);
  absl::StatusOr<StateMap> RunSensor(const std::string& variable) const;

  // Checks values, so that a command's slip never ends the stream, and spells their names alike.
  absl::StatusOr<StateMap> Checked(const StateMap& values);
  absl::StatusOr<Variables> Environment() const;

  const Bindings& bindings_;
  const std::string instance_;
  std::shared_ptr<const World> world_;
  const Client& client_;
  const std::unique_ptr<ScratchFolder> scratch_;
  const Observer observer_;
  StateMap fields_;
  std::map<std::string, StateMap, std::less<>> readings_;  // The last of each sensor.
  std::map<std::string, absl::Status> sensor_statuses_;
};

}  // namespace surefoot::cli
