#include "tests/crash/shopkeeper.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/match.h"
#include "tests/crash/shop.h"

namespace surefoot::crash {
namespace {

void EnterResult(Ledger& ledger, const std::string& run, const v1::StepResult& row) {
  ledger.Write("result run=", run, " step=", row.step(),
               " status=", v1::StepStatus_Name(row.status()), " output=", row.output());
}

void EnterStored(Ledger& ledger, const google::protobuf::Map<std::string, v1::Value>& report) {
  if (report.empty()) return;
  std::map<std::string, int64_t> sorted;
  for (const auto& [name, value] : report) sorted[name] = value.int_value();
  std::string line = "stored";
  for (const auto& [name, value] : sorted) absl::StrAppend(&line, " ", name, "=", value);
  ledger.Write(line);
}

// Whether the message shows that the agent's last report is stored.
bool Acknowledges(const v1::ServiceMessage& message) {
  return !message.started().replay() &&
         message.step_result().status() != v1::STEP_STATUS_IN_DOUBT &&
         message.result().failure() != v1::FAILURE_CANCELLED &&
         message.result().failure() != v1::FAILURE_TIMED_OUT;
}

}  // namespace

Shopkeeper::Shopkeeper(Ledger& ledger, uint64_t seed) : ledger_(ledger), random_(seed) {
  if (const auto last = ledger_.Last("start request=")) request_id_ = last->Text("request");
}

Shopkeeper::Opening Shopkeeper::Open(const v1::Instance& instance, int replica) {
  // A request is repeated until it is answered, so that no late copy of it can start a run.
  if (request_id_.empty() && !OneIn(4)) {
    request_id_ = absl::StrCat(OneIn(2) ? "think-" : "handle-", ledger_.size());
  }
  const bool think = request_id_.empty() ? OneIn(2) : absl::StartsWith(request_id_, "think");
  v1::Start start;
  start.set_instance(instance.name());
  start.set_request_id(request_id_);
  const int orders = 1 + Below(3);
  if (request_id_.empty()) {
    for (int i = 0; i < orders; ++i) {
      for (const char* action : kActions) start.mutable_steps()->add_steps()->set_action(action);
    }
  } else {
    Report& report = *start.mutable_state();
    report["ordered"].set_int_value(instance.state().at("ship").int_value() + orders);
    Measure(report);
  }
  if (think) start.set_max_replans(Below(3));

  ledger_.Write("start", request_id_.empty() ? "" : " request=", request_id_, " replica=", replica);
  replica_ = replica;
  unacknowledged_ = start.state();
  return {think, std::move(start)};
}

std::optional<v1::AgentMessage> Shopkeeper::Answer(const v1::ServiceMessage& message) {
  if (Acknowledges(message)) EnterStored(ledger_, unacknowledged_);
  unacknowledged_.clear();
  v1::AgentMessage answer;
  if (message.has_started()) {
    run_ = message.started().run_id();
    ledger_.Write("started run=", run_, " replay=", message.started().replay());
  } else if (message.has_step_result()) {
    EnterResult(ledger_, run_, message.step_result());
  } else if (message.has_measure()) {
    Measure(*answer.mutable_measurement()->mutable_state());
    unacknowledged_ = answer.measurement().state();
    return answer;
  } else if (message.has_run_action()) {
    *answer.mutable_action_result() = RunBody(message.run_action());
    unacknowledged_ = answer.action_result().state();
    return answer;
  }
  return std::nullopt;
}

void Shopkeeper::Close(const std::string& reason) {
  ledger_.Write("closed reason=", reason);
  if (reason == "OK" && !OneIn(8)) request_id_.clear();
}

v1::ActionResult Shopkeeper::RunBody(const v1::RunAction& body) {
  const bool effect = !OneIn(16);
  ledger_.Write(
      "body run=", run_, " step=", body.step(), " action=", body.action(),
      " key=", body.idempotency_key(), " order=", body.predicted().at(body.action()).int_value(),
      " seen=", body.predicted().at("seen").int_value(), " effect=", effect, " replica=", replica_);

  v1::ActionResult result;
  result.set_step(body.step());
  result.set_outcome(effect ? v1::OUTCOME_SUCCEEDED : v1::OUTCOME_FAILED);
  if (OneIn(50)) result.set_outcome(v1::OUTCOME_UNKNOWN);
  if (result.outcome() == v1::OUTCOME_SUCCEEDED) *result.mutable_state() = body.predicted();
  result.set_output(absl::StrCat(ledger_.size()));
  Measure(*result.mutable_state());
  return result;
}

void EnterRead(Ledger& ledger, const v1::Instance& instance) {
  std::string line = "read";
  for (const char* name : {"charge", "pack", "ship", "measured"}) {
    absl::StrAppend(&line, " ", name, "=", instance.state().at(name).int_value());
  }
  ledger.Write(line);
}

std::vector<v1::ResolveStepRequest> Resolutions(const Ledger& ledger,
                                                const v1::Instance& instance) {
  std::vector<v1::ResolveStepRequest> requests;
  for (const v1::Doubt& doubt : instance.doubts()) {
    if (doubt.idempotent()) continue;
    const std::optional<Entry> body =
        ledger.Last(absl::StrCat("body run=", doubt.run_id(), " step=", doubt.step(), " "));
    v1::ResolveStepRequest& request = requests.emplace_back();
    request.set_run_id(doubt.run_id());
    request.set_step(doubt.step());
    request.set_resolution(body ? v1::RESOLUTION_FAILED : v1::RESOLUTION_NOT_RUN);
    if (body && body->Int("effect") != 0) {
      request.set_resolution(v1::RESOLUTION_EXECUTED);
      (*request.mutable_state())[doubt.action()].set_int_value(body->Int("order"));
      request.set_accept_prediction(true);
    }
  }
  return requests;
}

void EnterResolution(Ledger& ledger, const v1::ResolveStepRequest& request,
                     const v1::ResolveStepResponse& response) {
  EnterResult(ledger, request.run_id(), response.step());
  EnterStored(ledger, request.state());
}

void EnterError(Ledger& ledger, const std::string& reason, absl::string_view message) {
  // RUN_NOT_FOUND is CancelRun's answer for a run that has ended and left no record.
  constexpr std::array kExplained = {"RUN_IN_PROGRESS", "STEP_IN_DOUBT",     "RUN_INTERRUPTED",
                                     "SHUTTING_DOWN",   "STORE_UNAVAILABLE", "RUN_NOT_FOUND"};
  if (std::ranges::find(kExplained, reason) != kExplained.end()) return;
  ledger.Write("error reason=", reason, " ", message);
}

}  // namespace surefoot::crash
