#include "tests/crash/agent.h"

#include <random>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "tests/crash/link.h"
#include "tests/crash/shop.h"

namespace surefoot::crash {
namespace {

using Report = google::protobuf::Map<std::string, v1::Value>;

void EnterResult(Ledger& ledger, const std::string& run, const v1::StepResult& row) {
  ledger.Write("result run=", run, " step=", row.step(),
               " status=", v1::StepStatus_Name(row.status()), " output=", row.output());
}

void EnterStored(Ledger& ledger, const Report& report) {
  if (report.empty()) return;
  std::string line = "stored";
  for (const auto& [name, value] : report)
    absl::StrAppend(&line, " ", name, "=", value.int_value());
  ledger.Write(line);
}

// Whether the message shows that the agent's last report is stored.
bool Acknowledges(const v1::ServiceMessage& message) {
  return !message.started().replay() &&
         message.step_result().status() != v1::STEP_STATUS_IN_DOUBT &&
         message.result().failure() != v1::FAILURE_CANCELLED &&
         message.result().failure() != v1::FAILURE_TIMED_OUT;
}

class Agent {
 public:
  Agent(const Site& site, int instance, uint64_t seed)
      : replicas_(site.replicas), link_(site, instance), ledger_(link_.ledger()), random_(seed) {
    if (const auto last = ledger_.Last("start request=")) request_id_ = last->Text("request");
  }

  void TakeTurn() {
    // Some runs leave a paused replica for another, and some are still there when it wakes.
    const bool impatient = replicas_ > 1 && OneIn(2);
    link_.Use(Below(replicas_), impatient ? kLease / 2 : Link::kPatient);
    const std::optional<v1::Instance> instance = Look(link_);
    if (!instance) return;

    // A request is repeated until it is answered, so that no late copy of it can start a run.
    if (request_id_.empty() && !OneIn(4)) {
      request_id_ = absl::StrCat(OneIn(2) ? "think-" : "handle-", ledger_.size());
    }
    const bool think = request_id_.empty() ? OneIn(2) : absl::StartsWith(request_id_, "think");
    const v1::Start start = MakeStart(*instance, think);
    const std::string reason = think ? Run(&v1::PlannerService::Stub::Think, start)
                                     : Run(&v1::PlannerService::Stub::ExecuteViaHandle, start);
    ledger_.Write("closed reason=", reason);
    if (reason == "STEP_IN_DOUBT") ResolveDoubts(link_, *instance);
    if (reason == "OK" && !OneIn(8)) request_id_.clear();
    absl::SleepFor(absl::Milliseconds(Below(4)));
  }

 private:
  template <typename Request, typename Response>
  using Opener = std::unique_ptr<grpc::ClientReaderWriter<Request, Response>> (
      v1::PlannerService::Stub::*)(grpc::ClientContext*);

  v1::Start MakeStart(const v1::Instance& instance, bool think) {
    v1::Start start;
    start.set_instance(link_.instance());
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
    return start;
  }

  // Returns the reason with which the stream ended.
  template <typename Request, typename Response>
  std::string Run(Opener<Request, Response> open, const v1::Start& start) {
    ledger_.Write("start", request_id_.empty() ? "" : " request=", request_id_,
                  " replica=", link_.replica());
    v1::PlannerService::Stub stub(link_.channel());
    const std::unique_ptr<grpc::ClientContext> context = link_.NewContext();
    const auto stream = (stub.*open)(context.get());
    Request request;
    *request.mutable_message()->mutable_start() = start;
    unacknowledged_ = start.state();
    stream->Write(request);
    for (Response response; stream->Read(&response);) {
      std::optional<v1::AgentMessage> answer = Answer(response.message());
      if (!answer) continue;
      *request.mutable_message() = *std::move(answer);
      ledger_.Write("answer");
      stream->Write(request);
    }
    return link_.Conclude(stream->Finish(), *context);
  }

  std::optional<v1::AgentMessage> Answer(const v1::ServiceMessage& message) {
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

  v1::ActionResult RunBody(const v1::RunAction& body) {
    const bool effect = !OneIn(16);
    ledger_.Write("body run=", run_, " step=", body.step(), " action=", body.action(),
                  " key=", body.idempotency_key(),
                  " order=", body.predicted().at(body.action()).int_value(),
                  " seen=", body.predicted().at("seen").int_value(), " effect=", effect,
                  " replica=", link_.replica());
    absl::SleepFor(absl::Microseconds(Below(8'000)));

    v1::ActionResult result;
    result.set_step(body.step());
    result.set_outcome(effect ? v1::OUTCOME_SUCCEEDED : v1::OUTCOME_FAILED);
    if (OneIn(50)) result.set_outcome(v1::OUTCOME_UNKNOWN);
    if (result.outcome() == v1::OUTCOME_SUCCEEDED) *result.mutable_state() = body.predicted();
    result.set_output(absl::StrCat(ledger_.size()));
    Measure(*result.mutable_state());
    return result;
  }

  void Measure(Report& report) const { report["measured"].set_int_value(ledger_.size()); }

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(int times) { return Below(times) == 0; }

  const int replicas_;
  Link link_;
  Ledger& ledger_;
  std::mt19937_64 random_;
  std::string request_id_;
  std::string run_;
  Report unacknowledged_;
};

}  // namespace

void WorkAsAgent(const Site& site, int instance, uint64_t seed) {
  Agent agent(site, instance, seed);
  while (true) agent.TakeTurn();
}

std::optional<v1::Instance> Look(Link& link) {
  std::optional<v1::Instance> instance = link.Get();
  if (!instance) return instance;
  std::string line = "read";
  for (const char* name : {"charge", "pack", "ship", "measured"}) {
    absl::StrAppend(&line, " ", name, "=", instance->state().at(name).int_value());
  }
  link.ledger().Write(line);
  return instance;
}

void ResolveDoubts(Link& link, const v1::Instance& instance) {
  for (const v1::Doubt& doubt : instance.doubts()) {
    if (doubt.idempotent()) continue;
    const std::optional<Entry> body =
        link.ledger().Last(absl::StrCat("body run=", doubt.run_id(), " step=", doubt.step(), " "));
    v1::ResolveStepRequest request;
    request.set_run_id(doubt.run_id());
    request.set_step(doubt.step());
    request.set_resolution(body ? v1::RESOLUTION_FAILED : v1::RESOLUTION_NOT_RUN);
    if (body && body->Int("effect") != 0) {
      request.set_resolution(v1::RESOLUTION_EXECUTED);
      (*request.mutable_state())[doubt.action()].set_int_value(body->Int("order"));
      request.set_accept_prediction(true);
    }
    if (const auto resolved = link.Call(&v1::RunService::Stub::ResolveStep, request)) {
      EnterResult(link.ledger(), doubt.run_id(), resolved->step());
      EnterStored(link.ledger(), request.state());
    }
  }
}

}  // namespace surefoot::crash
