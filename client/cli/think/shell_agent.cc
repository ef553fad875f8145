#include "client/cli/think/shell_agent.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "client/cli/input/files.h"
#include "client/cli/input/situation.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/words.h"
#include "client/cli/think/shell_data.h"
#include "planner/expressions/text.h"
#include "planner/runs/late_reports.h"

namespace surefoot::cli {
namespace {

constexpr size_t kKeptOutputBytes = 16 << 10;
constexpr size_t kKeptErrorBytes = 300;
constexpr size_t kMostSensorBytes = 4 << 20;
constexpr absl::Duration kDoubtTimeout = absl::Seconds(20);

// What timeout(1) exits with. It and the statuses above 128, which mean a signal or a lost ssh
// connection, leave open whether the command had its effect.
constexpr int kTimedOut = 124;
constexpr int kLastDefiniteStatus = 128;

// Keeps the last line that a command wrote to standard error, which usually says what went wrong.
void KeepLastLine(absl::string_view line, std::string& kept) {
  line = absl::StripAsciiWhitespace(line);
  if (!line.empty()) kept = Printable(std::string(line.substr(0, kKeptErrorBytes)));
}

std::string ExitText(int status, const std::string& last_error) {
  return absl::StrCat("exit status ", status, last_error.empty() ? "" : ": ", last_error);
}

}  // namespace

ShellAgent::ShellAgent(const Bindings& bindings, std::string instance,
                       std::shared_ptr<const World> world, const Client& client,
                       std::unique_ptr<ScratchFolder> scratch, Observer observer)
    : bindings_(bindings),
      instance_(std::move(instance)),
      world_(std::move(world)),
      client_(client),
      scratch_(std::move(scratch)),
      observer_(std::move(observer)) {}

client::Binding ShellAgent::MakeBinding() {
  client::Binding binding{.other_fields = client::FieldsIn(fields_)};
  for (const auto& [action, command] : bindings_.actions) {
    binding.actions[action].body = [this](client::Context& step) { return RunBody(step); };
  }
  if (!bindings_.on_doubt.empty()) {
    binding.on_doubt = [this](const v1::Doubt& doubt) {
      const absl::StatusOr<v1::Resolution> answer = RunDoubtCommand(doubt);
      if (answer.ok()) return *answer;
      PrintWarning(
          absl::StrCat(StepName(doubt), " of ", instance_,
                       " stays in doubt, because of `on_doubt`: ", answer.status().message()));
      return v1::RESOLUTION_UNSPECIFIED;
    };
  }
  for (const auto& sensor : bindings_.sensors) {
    binding.sensors[sensor.first] = [this, variable = sensor.first](StateMap& report) {
      return Sense(variable, report);
    };
  }
  return binding;
}

absl::Status ShellAgent::Report(const StateMap& values) {
  const absl::StatusOr<StateMap> checked = Checked(values);
  SUREFOOT_TRY(checked.status());
  for (const auto& [name, value] : *checked) {
    if (!bindings_.sensors.contains(std::string(client::VariableOf(name)))) fields_[name] = value;
  }
  return absl::OkStatus();
}

absl::Status ShellAgent::RunBody(client::Context& step) {
  absl::StatusOr<Variables> environment = StepEnvironment(step, step.run_id());
  SUREFOOT_TRY(environment.status());
  if (step.cancelled()) return absl::CancelledError("the run ended before the command started");
  observer_.on_start(StepName(step));
  std::string output;
  std::string last_error;
  const auto keep = [&](absl::string_view line) {
    observer_.on_output(line);
    absl::StrAppend(&output, line, "\n");
    if (output.size() > 2 * kKeptOutputBytes) output.erase(0, output.size() - kKeptOutputBytes);
  };
  const absl::StatusOr<ShellEnding> ending =
      RunShell({.text = bindings_.actions.at(step.action()),
                .arguments = {step.arguments().begin(), step.arguments().end()},
                .environment = *std::move(environment),
                .on_output = keep,
                .on_error_output =
                    [&](absl::string_view line) {
                      keep(line);
                      KeepLastLine(line, last_error);
                    },
                .should_stop = [&] { return step.cancelled(); }});
  SUREFOOT_TRY(ending.status());
  step.set_output(output.substr(output.size() - std::min(output.size(), kKeptOutputBytes)));

  const int status = ending->status;
  // A command that succeeds has done what the postcondition says, unless it reports otherwise.
  const absl::StatusOr<client::FailedOptions> marks =
      TakeReportFile(status == 0 && !ending->stopped ? step.predicted() : StateMap());
  if (!marks.ok()) {
    return client::OutcomeUnknown(absl::StrCat(
        ExitText(status, ""), ", but its report was refused: ", marks.status().message()));
  }
  if (ending->stopped) {
    constexpr char kStopped[] = "the command was stopped before it ended";
    // One that had to be killed has not stopped of its own accord, and its report may be short.
    const bool reported_truly = step.interruptible() && status != 128 + SIGKILL;
    return reported_truly ? absl::CancelledError(kStopped) : client::OutcomeUnknown(kStopped);
  }
  if (status == kTimedOut || status > kLastDefiniteStatus) {
    return client::OutcomeUnknown(ExitText(status, last_error));
  }
  return status == 0 ? absl::OkStatus() : client::Failed(ExitText(status, last_error), *marks);
}

absl::StatusOr<v1::Resolution> ShellAgent::RunDoubtCommand(const v1::Doubt& doubt) {
  SUREFOOT_ASSIGN_OR_RETURN(Variables environment, StepEnvironment(doubt, doubt.run_id()));
  const absl::Time deadline = absl::Now() + kDoubtTimeout;
  std::string answer;
  std::string last_error;
  const ShellCommand command{
      .text = bindings_.on_doubt,
      .arguments = {doubt.arguments().begin(), doubt.arguments().end()},
      .environment = std::move(environment),
      .on_output = [&](absl::string_view line) { KeepLastLine(line, answer); },
      .on_error_output = [&](absl::string_view line) { KeepLastLine(line, last_error); },
      .should_stop = [&] { return absl::Now() > deadline; }};
  SUREFOOT_ASSIGN_OR_RETURN(const ShellEnding ending, RunShell(command));
  if (ending.stopped) return absl::UnknownError("it took over " + DurationText(kDoubtTimeout));
  if (ending.status != 0) return absl::UnknownError(ExitText(ending.status, last_error));
  v1::Resolution resolution = v1::RESOLUTION_UNSPECIFIED;
  if (answer.empty()) return resolution;
  const std::string word = absl::StrReplaceAll(absl::AsciiStrToUpper(answer), {{"-", "_"}});
  if (!v1::Resolution_Parse("RESOLUTION_" + word, &resolution)) {
    return absl::UnknownError(
        absl::StrCat("it printed `", answer, "`, and not `executed`, `failed` or `not-run`"));
  }
  SUREFOOT_TRY(TakeReportFile({}).status());
  return resolution;
}

absl::StatusOr<client::FailedOptions> ShellAgent::TakeReportFile(const StateMap& assumed) {
  SUREFOOT_ASSIGN_OR_RETURN(const v1::Source file, ReadSource(scratch_->PathOf("report")));
  SUREFOOT_TRY(RequireUtf8(file.text()));
  StateMap written = ParseReport(bindings_.loaded.definition, file.text());
  const client::FailedOptions marks{.new_key = written.erase("@new-key") > 0,
                                    .retry = written.erase("@give-up") == 0};
  SUREFOOT_ASSIGN_OR_RETURN(const StateMap reported, Checked(written));
  SUREFOOT_TRY(Report(assumed));
  SUREFOOT_TRY(Report(reported));
  return marks;
}

template <typename Step>
absl::StatusOr<Variables> ShellAgent::StepEnvironment(const Step& step,
                                                      const std::string& run_id) const {
  absl::StatusOr<Variables> environment = Environment();
  SUREFOOT_TRY(environment.status());
  SUREFOOT_TRY(WriteFile(scratch_->PathOf("report"), ""));
  (*environment)["SUREFOOT_REPORT"] = scratch_->PathOf("report");
  (*environment)["SUREFOOT_RUN"] = run_id;
  (*environment)["SUREFOOT_ACTION"] = step.action();
  (*environment)["SUREFOOT_IDEMPOTENCY_KEY"] = step.idempotency_key();
  ExportValues("PREDICTED_", step.predicted(), *environment);
  for (const Action& action : world_->role().actions) {
    if (action.name != step.action()) continue;
    for (int i = 0; i < std::min<int>(action.parameters.size(), step.arguments().size()); ++i) {
      Export("ARG_", action.parameters[i].name, &step.arguments()[i], *environment);
    }
  }
  return environment;
}

absl::Status ShellAgent::Sense(const std::string& variable, StateMap& report) {
  absl::StatusOr<StateMap> reading = RunSensor(variable);
  absl::Status trouble = reading.status();
  if (reading.ok()) {
    const StateMap whole = *std::move(reading);
    reading = Checked(whole);
    trouble = reading.status();
    // It may go on seeing an object that has been removed.
    if (!reading.ok()) reading = Checked(WithoutAbsentObjects(whole, *world_));
  }
  // A sensor is read at every step, so the same trouble is mentioned once.
  if (std::exchange(sensor_statuses_[variable], trouble) != trouble && !trouble.ok()) {
    PrintWarning(absl::StrCat("`", variable,
                              reading.ok() ? "` leaves out some of its sensor's reading: "
                                           : "` is unknown, because of its sensor: ",
                              trouble.message()));
  }
  readings_[variable] = reading.value_or(StateMap());
  report.insert(readings_[variable].begin(), readings_[variable].end());
  return reading.status();
}

absl::StatusOr<StateMap> ShellAgent::RunSensor(const std::string& variable) const {
  const SensorCommand& sensor = bindings_.sensors.at(variable);
  absl::StatusOr<Variables> environment = Environment();
  SUREFOOT_TRY(environment.status());
  const absl::Time deadline = absl::Now() + sensor.timeout;
  std::string printed;
  std::string last_error;
  const absl::StatusOr<ShellEnding> ending = RunShell(
      {.text = sensor.text,
       .environment = *std::move(environment),
       .on_output =
           [&](absl::string_view line) {
             if (sensor.by_exit_status || printed.size() > kMostSensorBytes) return;
             absl::StrAppend(&printed, line, "\n");
           },
       .on_error_output = [&](absl::string_view line) { KeepLastLine(line, last_error); },
       .should_stop = [&] { return absl::Now() > deadline || printed.size() > kMostSensorBytes; }});
  SUREFOOT_TRY(ending.status());
  if (printed.size() > kMostSensorBytes) return absl::UnknownError("it printed more than 4 MiB");
  if (ending->stopped) return absl::UnknownError("it took over " + DurationText(sensor.timeout));

  StateMap reading;
  // From 124 up, a status says that the test itself could not be carried out.
  if (sensor.by_exit_status && ending->status < kTimedOut) {
    reading[variable].set_bool_value(ending->status == 0);
    return reading;
  }
  if (ending->status != 0) return absl::UnknownError(ExitText(ending->status, last_error));
  SUREFOOT_TRY(RequireUtf8(printed));
  return ParseReading(bindings_.loaded.definition, variable, printed);
}

absl::StatusOr<StateMap> ShellAgent::Checked(const StateMap& values) {
  absl::StatusOr<Changes> changes = ReadReport(values, *world_);
  if (!changes.ok()) {
    // Someone may have added objects since we last looked.
    const absl::StatusOr<v1::Instance> instance = FetchInstance(client_, instance_);
    SUREFOOT_TRY(instance.ok() ? absl::OkStatus() : changes.status());
    world_ =
        World::Create(bindings_.loaded.role, FromMessage(instance->objects())).value_or(world_);
    changes = ReadReport(values, *world_);
    SUREFOOT_TRY(changes.status());
  }
  for (const Change& change : *changes) {
    if (!world_->VariableOf(change.slot).external) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("`", world_->SlotName(change.slot),
                     "` is external, so only `surefoot instance set` may change it"));
  }
  StateMap checked;
  WriteChanges(*changes, *world_, checked);
  return checked;
}

absl::StatusOr<Variables> ShellAgent::Environment() const {
  StateMap state = fields_;
  for (auto& [name, value] : state) {
    if (readings_.contains(client::VariableOf(name))) value.Clear();
  }
  for (const auto& [variable, reading] : readings_) {
    for (const auto& [name, value] : reading) state[name] = value;
  }
  SUREFOOT_TRY(WriteFile(scratch_->PathOf("state.json"), StateJson(state)));
  Variables environment = InheritedVariables();
  // With these a body could approve its own steps, and its output is kept in the run's record.
  for (const char* secret : {"SUREFOOT_TOKEN", "SUREFOOT_CLIENT_CERT", "SUREFOOT_CLIENT_KEY"}) {
    environment.erase(secret);
  }
  environment["SUREFOOT_INSTANCE"] = instance_;
  environment["SUREFOOT_STATE"] = scratch_->PathOf("state.json");
  ExportValues("STATE_", state, environment);
  return environment;
}

}  // namespace surefoot::cli
