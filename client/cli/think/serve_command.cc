#include "client/cli/think/serve_command.h"

#include <memory>
#include <mutex>
#include <utility>

#include "absl/strings/str_replace.h"
#include "client/cli/input/situation.h"
#include "client/cli/remote/advice.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/run_view.h"
#include "client/cli/terminal/stop_on_interrupt.h"
#include "client/cli/terminal/words.h"
#include "client/cli/think/agent_setup.h"
#include "client/cli/think/shell_agent.h"
#include "surefoot/worker.h"

namespace surefoot::cli {
namespace {

// Shows runs that go on side by side, so every line names its instance. As JSON, each line is a Run
// with one step or the result. Thread-safe.
class WorkLog {
 public:
  explicit WorkLog(bool json) : json_(json) {}

  void OnOutput(const std::string& instance, absl::string_view line) {
    Show(json_ ? Err() : Out(), instance,
         {{"| ", Style::kDim}, absl::StrReplaceAll(line, {{"\t", "    "}})});
  }

  void OnStep(const std::string& instance, const v1::StepResult& step) {
    v1::Run run;
    *run.add_steps() = step;
    if (json_) return ShowJson(instance, run);
    Show(Out(), instance, {{StepName(step) + " ", Style::kBold}, StatusSpan(step)});
    for (const Span& remark : StepRemarks(step)) Show(Out(), instance, {"  ", remark});
  }

  void OnResult(const std::string& instance, const absl::StatusOr<v1::RunResult>& result) {
    if (!result.ok()) return OnError(result.status(), instance + ": ");
    v1::Run run;
    *run.mutable_result() = *result;
    if (json_) return ShowJson(instance, run);
    Show(Out(), instance,
         {"run ", ResultSpan(*result), result->message().empty() ? "" : ": ", result->message()});
  }

  void OnError(const absl::Status& error, const std::string& prefix = "") {
    const std::lock_guard lock(mutex_);
    PrintError(prefix + std::string(WithAdvice(error).message()));
  }

 private:
  void Show(Stream& stream, const std::string& instance, std::vector<Span> spans) {
    spans.insert(spans.begin(), {instance + ": ", Style::kAccent});
    const std::lock_guard lock(mutex_);
    stream.Line(spans);
    stream.Flush();
  }

  void ShowJson(const std::string& instance, v1::Run& run) {
    run.set_instance(instance);
    const std::lock_guard lock(mutex_);
    Out().JsonLine(run);
  }

  const bool json_;
  std::mutex mutex_;
};

absl::StatusOr<client::Binding> BindShell(const Bindings& bindings, const v1::Instance& instance,
                                          const Client& client, WorkLog& log) {
  SUREFOOT_ASSIGN_OR_RETURN(std::shared_ptr<const World> world,
                            World::Create(bindings.loaded.role, FromMessage(instance.objects())));
  SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<ScratchFolder> scratch, ScratchFolder::Create());
  ShellAgent::Observer observer{
      .on_start = [](const std::string& /*step*/) {},
      .on_output = [&log, name = instance.name()](auto line) { log.OnOutput(name, line); }};
  const auto shell = std::make_shared<ShellAgent>(bindings, instance.name(), std::move(world),
                                                  client, std::move(scratch), std::move(observer));
  client::Binding binding = shell->MakeBinding();
  binding.owned = shell;
  return binding;
}

}  // namespace

Outcome ServeRole(const Invocation& invocation) {
  SUREFOOT_ASSIGN_OR_RETURN(const Bindings bindings, LoadBindings(invocation));
  SUREFOOT_ASSIGN_OR_RETURN(const Connection connection, SetUpAgent(invocation, bindings));
  WorkLog log(invocation.json);
  const StopOnInterrupt stop;
  const std::string& role = bindings.loaded.definition.name();
  Err().Line({"Serving ", role, ". Ctrl-C lets the commands that are running finish."});
  SUREFOOT_TRY(client::Serve(
      connection.client,
      [&](const v1::Instance& instance) {
        return BindShell(bindings, instance, connection.client, log);
      },
      {.role = client::RoleName{role},
       .concurrency = invocation.concurrency,
       .plan = PlanOptionsFor(invocation.search, Situation()),
       .on_step = [&](const auto& instance, const auto& step) { log.OnStep(instance, step); },
       .on_result = [&](const auto& instance, const auto& end) { log.OnResult(instance, end); },
       .on_error = [&](const absl::Status& error) { log.OnError(error); },
       .stop = stop.token()}));
  return Exit::kFine;
}

}  // namespace surefoot::cli
