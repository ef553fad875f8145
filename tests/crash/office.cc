#include "tests/crash/office.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"

namespace surefoot::crash {
namespace {

constexpr char kTicket[] = R"(
name: Ticket
state:
  decision: {values: [approved, rejected], external: true}
  paid: false
  stamps: 0
  arrived: false
  closed: false
goals: [{name: closed, condition: closed}]
finish: closed
actions:
  - {name: ask, observes: [decision], within: 3s, idempotent: true}
  - name: pay
    precondition: not paid and decision == "approved"
    postcondition: paid = true
    max_attempts: 100
    backoff: 700ms
  - {name: stamp, precondition: paid, postcondition: stamps += 1, cooldown: 1200ms, idempotent: true}
  - {name: send, precondition: stamps >= 2, postcondition: arrived = true, within: 1h, idempotent: true}
  - {name: close, precondition: arrived or decision == "rejected", postcondition: closed = true, idempotent: true}
)";

constexpr std::array kDecisions = {"approved", "approved", "approved", "rejected", ""};
// More than a ticket needs when nothing goes wrong but its bodies.
constexpr int kUsualAssignments = 40;

}  // namespace

v1::PutRoleRequest TicketRole(int version) {
  v1::PutRoleRequest request;
  request.mutable_source()->set_text(absl::StrCat(kTicket, "description: Version ", version));
  return request;
}

Office::Office(int tickets, uint64_t seed, std::function<absl::Time()> clock)
    : clock_(std::move(clock)), random_(seed) {
  for (int i = 0; i < tickets; ++i)
    tickets_[NameOf(i)].decision = kDecisions[i % kDecisions.size()];
}

std::string Office::NameOf(int ticket) { return absl::StrCat("ticket-", ticket); }

v1::CreateInstanceRequest Office::Creation(int ticket) const {
  v1::CreateInstanceRequest request;
  request.set_name(NameOf(ticket));
  request.set_role("Ticket");
  request.set_keep_existing(true);
  return request;
}

std::optional<v1::UpdateInstanceRequest> Office::Decision(int ticket) const {
  const std::string& decision = tickets_.at(NameOf(ticket)).decision;
  if (decision.empty()) return std::nullopt;
  v1::UpdateInstanceRequest request;
  request.set_name(NameOf(ticket));
  (*request.mutable_state())["decision"].set_string_value(decision);
  return request;
}

v1::ActionResult Office::Perform(const std::string& ticket, const v1::RunAction& call) {
  const std::lock_guard lock(mutex_);
  Ticket& truth = tickets_.at(ticket);
  v1::ActionResult result;
  result.set_step(call.step());
  result.set_outcome(v1::OUTCOME_SUCCEEDED);
  if (call.action() == "send") {
    truth.arrival = std::min(truth.arrival, clock_() + absl::Milliseconds(random_() % 2'500));
    return result;
  }
  if (call.action() == "pay") {
    // Each trouble comes once in ten times.
    enum : uint8_t { kFails, kTimesOutBefore, kTimesOutAfter };
    const uint64_t trouble = random_() % 10;
    if (trouble != kFails && trouble != kTimesOutBefore) ++truth.payments;
    if (trouble <= kTimesOutAfter) {
      result.set_outcome(trouble == kFails ? v1::OUTCOME_FAILED : v1::OUTCOME_UNKNOWN);
      return result;
    }
  }
  *result.mutable_state() = call.predicted();
  return result;
}

void Office::Measure(const std::string& ticket,
                     google::protobuf::Map<std::string, v1::Value>& report) {
  const std::lock_guard lock(mutex_);
  report["arrived"].set_bool_value(clock_() >= tickets_.at(ticket).arrival);
}

v1::ResolveStepRequest Office::Investigate(const std::string& ticket, const v1::Doubt& doubt) {
  const std::lock_guard lock(mutex_);
  ++doubts_;
  const bool paid = tickets_.at(ticket).payments > 0;
  v1::ResolveStepRequest request;
  request.set_run_id(doubt.run_id());
  request.set_step(doubt.step());
  request.set_resolution(paid ? v1::RESOLUTION_EXECUTED : v1::RESOLUTION_NOT_RUN);
  request.set_accept_prediction(paid);
  return request;
}

void Office::CountAssignment(const std::string& ticket) {
  const std::lock_guard lock(mutex_);
  ++tickets_.at(ticket).assignments;
}

bool Office::IsSettled(const v1::Instance& instance, std::string& why) const {
  const std::lock_guard lock(mutex_);
  const Ticket& truth = tickets_.at(instance.name());
  const v1::InstanceStatus& status = instance.status();
  why = absl::StrCat(instance.name(), " is ", v1::StatusCode_Name(status.code()), " with ",
                     truth.payments, " payments: ", status.reason());
  if (truth.decision.empty()) return status.code() == v1::STATUS_CODE_STUCK;
  return status.code() == v1::STATUS_CODE_FINISHED &&
         (truth.payments > 0) == (truth.decision == "approved");
}

std::vector<std::string> Office::Audit(int blows) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> findings;
  for (const auto& [name, ticket] : tickets_) {
    if (ticket.payments > (ticket.decision == "approved" ? 1 : 0)) {
      findings.push_back(absl::StrCat(name, " was paid too often: ", ticket.payments));
    }
    if (ticket.assignments > kUsualAssignments + blows) {
      findings.push_back(absl::StrCat(name, " spins: ", ticket.assignments, " assignments"));
    }
  }
  return findings;
}

int Office::assignments() const {
  const std::lock_guard lock(mutex_);
  int all = 0;
  for (const auto& [name, ticket] : tickets_) all += ticket.assignments;
  return all;
}

int Office::doubts() const {
  const std::lock_guard lock(mutex_);
  return doubts_;
}

v1::WorkRequest Clerk::Opening(int concurrency) {
  v1::WorkRequest request;
  v1::AgentFrame& frame = *request.add_frames();
  frame.set_channel(1);
  frame.mutable_serve()->set_concurrency(concurrency);
  v1::ServedRole& role = *frame.mutable_serve()->add_roles();
  role.set_name("Ticket");
  role.set_resolves_doubts(true);
  for (const char* action : {"ask", "pay", "stamp", "send", "close"}) role.add_actions(action);
  return request;
}

Clerk::Reply Clerk::Answer(const v1::ServiceFrame& frame) {
  v1::AgentFrame reply;
  reply.set_channel(frame.channel());
  if (frame.has_assignment()) {
    const v1::Instance& instance = frame.assignment().instance();
    office_.CountAssignment(instance.name());
    if (frame.assignment().has_doubt()) {
      reply.mutable_leave();
      return {office_.Investigate(instance.name(), frame.assignment().doubt()), reply};
    }
    open_[frame.channel()].set_instance(instance.name());
    v1::Start& start = *reply.mutable_message()->mutable_start();
    start.set_state_etag(instance.etag());
    office_.Measure(instance.name(), *start.mutable_state());
    return {.frame = reply};
  }

  const auto open = open_.find(frame.channel());
  if (open == open_.end()) return {};
  v1::RecoverRunRequest& run = open->second;
  const v1::ServiceMessage& message = frame.message();
  if (frame.has_end()) {
    if (frame.end().code() != 0 || !run.results().empty()) lost_.push_back(run);
    open_.erase(open);
  } else if (message.has_started()) {
    run.set_run_id(message.started().run_id());
  } else if (message.has_step_result()) {
    if (message.step_result().status() != v1::STEP_STATUS_IN_DOUBT) run.clear_results();
  } else if (message.has_measure()) {
    office_.Measure(run.instance(),
                    *reply.mutable_message()->mutable_measurement()->mutable_state());
    return {.frame = reply};
  } else if (message.has_run_action()) {
    run.set_last_step_begun(message.run_action().step());
    *run.add_results() = office_.Perform(run.instance(), message.run_action());
    *reply.mutable_message()->mutable_action_result() = *run.results().rbegin();
    return {.frame = reply};
  }
  return {};
}

std::vector<v1::RecoverRunRequest> Clerk::TakeRecoveries(bool broken) {
  if (broken) {
    for (auto& [channel, run] : std::exchange(open_, {})) lost_.push_back(std::move(run));
  }
  // What a run without Started has left, a hook will see to.
  std::erase_if(lost_, [](const v1::RecoverRunRequest& run) { return run.run_id().empty(); });
  return std::exchange(lost_, {});
}

}  // namespace surefoot::crash
