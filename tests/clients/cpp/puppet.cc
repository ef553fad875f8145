// The C++ library as a puppet (see harness/puppet.py): client_puppet SETUP
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "google/protobuf/util/json_util.h"
#include "surefoot/worker.h"
#include "tests/clients/cpp/json.h"

namespace surefoot::client::puppet {
namespace {

Json Parse(const std::string& text) {
  Json json;
  if (!google::protobuf::util::JsonStringToMessage(text, &json.object).ok()) std::exit(2);
  return json;
}

std::string Without(const char* prefix, const std::string& name) {
  const std::string rest(absl::StripPrefix(name, prefix));
  return rest == "UNSPECIFIED" ? "" : rest;
}

Objects ObjectsOf(const Json::Item& object) {
  Objects objects;
  for (const auto& [type, names] : object.struct_value().fields()) objects[type] = Texts(names);
  return objects;
}

Json ShowResult(const v1::RunResult& result) {
  std::vector<std::string> executed;
  for (const v1::StepResult& step : result.steps()) {
    if (step.status() == v1::STEP_STATUS_EXECUTED) executed.push_back(step.action());
  }
  return Json()
      .WithFlag("success", result.success())
      .With("failure", Without("FAILURE_", v1::Failure_Name(result.failure())))
      .WithList("executed", executed)
      .With("state", Show(result.state()));
}

Json Outcome(const absl::Status& status) {
  if (status.ok()) return {};
  Json error = Json()
                   .With("code", absl::StatusCodeToString(status.code()))
                   .With("reason", Without("ERROR_REASON_", v1::ErrorReason_Name(ReasonOf(status))))
                   .With("message", std::string(status.message()));
  if (const auto result = FailedRunOf(status)) {
    const Json shown = ShowResult(*result);
    error.With("result", shown).With("reason", shown["failure"].string_value());
  }
  return Json().With("error", error);
}

Json Outcome(const absl::StatusOr<v1::RunResult>& result, const std::string& instance = "agent") {
  if (!result.ok()) return Outcome(result.status());
  return Json().With("value", ShowResult(*result).With("instance", instance));
}

Json Outcome(const absl::StatusOr<v1::Instance>& instance) {
  if (!instance.ok()) return Outcome(instance.status());
  std::vector<std::string> waits;
  for (const v1::Wait& wait : instance->status().waits()) {
    waits.insert(waits.end(), wait.variables().begin(), wait.variables().end());
  }
  const std::string status =
      Without("STATUS_CODE_", v1::StatusCode_Name(instance->status().code()));
  return Json().With("value", Json()
                                  .With("name", instance->name())
                                  .With("status", status)
                                  .With("state", Show(instance->state()))
                                  .WithList("waits", waits));
}

Json Outcome(const absl::StatusOr<std::vector<std::string>>& names) {
  return names.ok() ? Json().WithList("value", *names) : Outcome(names.status());
}

// The calls that need no agent.
Json CallClient(const Client& client, const Json& command) {
  const std::string& call = command["call"].string_value();
  const std::string& name = command["instance"].string_value();
  State state;
  Assign(command["state"], state);
  if (call == "start") return Outcome(client.Start(command["role"].string_value(), name, state));
  if (call == "wait")
    return Outcome(client.Wait(name, absl::Seconds(command["timeout"].number_value())));
  if (call == "update") {
    return Outcome(
        client.Update(name, state, ObjectsOf(command["objects"]), Texts(command["names"])));
  }
  if (call == "get") return Outcome(client.Get(name));
  if (call == "retry" && !name.empty()) {
    const absl::Status status = client.Retry(name);
    return status.ok() ? Json().WithList("value", std::vector{name}) : Outcome(status);
  }
  v1::ListInstancesRequest filter;
  v1::StatusCode code = v1::STATUS_CODE_UNSPECIFIED;
  if (v1::StatusCode_Parse("STATUS_CODE_" + command["status"].string_value(), &code))
    filter.add_statuses(code);
  if (call == "retry") return Outcome(client.Retry(filter));
  if (call != "list") return {};
  const auto found = client.List(filter);
  if (!found.ok()) return Outcome(found.status());
  std::vector<std::string> names;
  for (const v1::Instance& instance : *found) names.push_back(instance.name());
  return Json().WithList("value", names);
}

class Puppet {
 public:
  Binding MakeBinding() {
    const Json& setup = setup_;
    state_.clear();
    Assign(setup["fields"], state_);
    Binding binding{.other_fields = FieldsIn(state_)};
    for (const std::string& name : Texts(setup["actions"])) {
      binding.actions[name].body = [this](Context& context) { return Act(context); };
    }
    for (const std::string& name : Texts(setup["sensors"])) {
      binding.sensors[name] = [this, name](State& report) {
        const Json answer = Ask("sense", Json().With("name", name));
        if (answer.Has("fail")) throw std::runtime_error(answer["fail"].string_value());
        report[name] = answer.Has("number") ? ToValue(std::stod(answer["number"].string_value()))
                                            : ValueOf(answer["value"]);
        return absl::OkStatus();
      };
    }
    binding.on_doubt = [this](const v1::Doubt& doubt) { return Settle(doubt); };
    return binding;
  }

  absl::Status Attach(const Json& setup) {
    setup_ = setup;
    client_ = Client::Connect({.timeout = absl::Seconds(setup["timeout"].number_value())});
    if (!client_.ok() || setup["instance"].string_value().empty()) return client_.status();
    agent_ = Agent::Attach(*client_, MakeBinding(),
                           {.role = RoleFile{setup["role_file"].string_value()},
                            .instance = setup["instance"].string_value(),
                            .objects = ObjectsOf(setup["objects"]),
                            .create = setup["create"].bool_value(),
                            .update_role = setup["update_role"].bool_value()});
    return agent_.status();
  }

  Json Ask(const std::string& event, Json details) {
    std::string line;
    details.With("event", event).With("fields", Show(state_, /*with_unknown=*/false));
    if (!google::protobuf::util::MessageToJsonString(details.object, &line).ok()) std::exit(2);
    std::cout << line << '\n' << std::flush;
    std::getline(std::cin, line);
    Json answer = Parse(line);
    Assign(answer["set"], state_);
    if (answer.Has("stop")) stop_.request_stop();
    if (answer.Has("close")) client_->Close();
    if (answer.Has("wake")) agent_->Wake();
    return answer;
  }

  Json Perform(const Json& command) {
    const std::string& call = command["call"].string_value();
    const RunOptions run = OptionsOf(command);
    if (call == "think") return Outcome(agent_->Think(run));
    if (call == "serve") return ServeRole(command);
    if (call == "try_think") return Outcome(agent_->Run(v1::RUN_MODE_THINK, run));
    if (call == "handle") return Outcome(agent_->ExecuteViaHandle(run));
    if (call == "plan") return Plan(command);
    if (call == "maintain") return Maintain(command, run);
    if (call == "refresh") return Outcome(agent_->Refresh());
    if (call == "add_objects") return Outcome(agent_->AddObjects(ObjectsOf(command["objects"])));
    if (call == "remove_objects") return Outcome(agent_->RemoveObjects(Texts(command["names"])));
    if (call != "objects") return client_.ok() ? CallClient(*client_, command) : Json();
    Json objects;
    for (const auto& [type, names] : agent_->objects()) objects.WithList(type, names);
    return Json().With("value", objects);
  }

 private:
  absl::Status Act(Context& context) {
    const Json answer = Ask("body", Json()
                                        .With("action", context.action())
                                        .WithList("arguments", context.arguments())
                                        .With("key", context.idempotency_key())
                                        .With("instance", context.instance())
                                        .With("run", context.run_id())
                                        .With("predicted", Show(context.predicted())));
    while (answer.Has("await_cancellation") && !context.cancelled())
      absl::SleepFor(absl::Milliseconds(1));
    if (answer.Has("linger") &&
        context.WaitForCancellation(absl::Seconds(answer["linger"].number_value())))
      return absl::CancelledError();
    if (answer.Has("reenter")) return agent_->Think().status();
    context.set_output(answer["output"].string_value());
    if (answer.Has("unknown")) return OutcomeUnknown(answer["unknown"].string_value());
    if (answer.Has("failed")) {
      return Failed(answer["failed"].string_value(),
                    {.new_key = answer.Has("new_key"), .retry = !answer.Has("give_up")});
    }
    if (answer.Has("fail")) throw std::runtime_error(answer["fail"].string_value());
    return absl::OkStatus();
  }

  v1::Resolution Settle(const v1::Doubt& doubt) {
    const Json answer =
        Ask("doubt", Json().With("action", doubt.action()).With("key", doubt.idempotency_key()));
    v1::Resolution resolution = v1::RESOLUTION_UNSPECIFIED;
    v1::Resolution_Parse("RESOLUTION_" + answer["resolution"].string_value(), &resolution);
    return resolution;
  }

  RunOptions OptionsOf(const Json& command) {
    stop_ = std::stop_source();
    RunOptions run{.max_replans = static_cast<int>(command["max_replans"].number_value()),
                   .request_id = command["request_id"].string_value(),
                   .stop = stop_.get_token()};
    run.plan.set_max_goals(static_cast<int>(command["max_goals"].number_value()));
    if (command.Has("max_wait")) run.max_wait = absl::Seconds(command["max_wait"].number_value());
    if (command.Has("steps")) run.steps.emplace();
    for (const std::string& name : Texts(command["steps"]))
      run.steps->emplace_back().set_action(name);
    run.on_step = [this](const v1::StepResult& step) {
      Ask("step", Json()
                      .With("action", step.action())
                      .With("status", Without("STEP_STATUS_", v1::StepStatus_Name(step.status())))
                      .With("message", step.message())
                      .With("output", step.output()));
    };
    return run;
  }

  Json Plan(const Json& command) {
    State what_if;
    Assign(command["what_if"], what_if);
    const std::jthread timer([&] {
      if (!command.Has("stop_after")) return;
      absl::SleepFor(absl::Seconds(command["stop_after"].number_value()));
      stop_.request_stop();
    });
    const auto plan = agent_->Plan({}, what_if, stop_.get_token());
    if (!plan.ok()) return Outcome(plan.status());
    std::vector<std::string> names;
    for (const v1::Step& step : plan->steps()) names.push_back(step.action());
    return Json().WithList("value", names);
  }

  Json Maintain(const Json& command, const RunOptions& run) {
    MaintainOptions options{.run = run};
    for (const auto& [key, option] :
         {std::pair("period", &options.period), std::pair("backoff", &options.backoff),
          std::pair("max_backoff", &options.max_backoff)}) {
      if (command.Has(key)) *option = absl::Seconds(command[key].number_value());
    }
    options.on_result = [this](const auto& result) { Ask("round", Outcome(result)); };
    return Outcome(agent_->Maintain(options));
  }

  Json ServeRole(const Json& command) {
    ServeOptions options{.role = RoleFile{setup_["role_file"].string_value()},
                         .stop = stop_.get_token()};
    if (command.Has("by_name")) options.role = RoleName{command["by_name"].string_value()};
    options.on_result = [this](const auto& name, const auto& end) {
      Ask("round", Outcome(end, name));
    };
    options.on_error = [this](const absl::Status& error) { Ask("round", Outcome(error)); };
    const auto bind = [&](const v1::Instance& /*instance*/) {
      Binding binding = MakeBinding();
      if (!command.Has("hook")) binding.on_doubt = nullptr;
      return binding;
    };
    return Outcome(Serve(*client_, bind, options));
  }

  Json setup_;
  absl::StatusOr<Client> client_;
  State state_;
  std::stop_source stop_;
  absl::StatusOr<Agent> agent_;
};

}  // namespace
}  // namespace surefoot::client::puppet

int main(int /*argc*/, char** argv) {
  namespace puppet = surefoot::client::puppet;
  puppet::Puppet agent;
  puppet::Json outcome = puppet::Outcome(agent.Attach(puppet::Parse(argv[1])));
  while (true) outcome = agent.Perform(agent.Ask("ready", outcome));
}
