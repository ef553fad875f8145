#include "server/instances/recovery.h"

#include <utility>

#include "planner/base/error.h"
#include "server/instances/status.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

class Recovering final : public Operation {
 public:
  explicit Recovering(const ServerContext& context) : recovery_(context) {}

  void Prepare(const InstanceView& view, Done done) override {
    recovery_.Prepare(*view.instance, std::move(done));
  }
  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    return recovery_.Decide(*view.instance);
  }
  void Finish(Mailbox& /*mailbox*/, const absl::Status& /*status*/) override {}

  bool tolerates_defect() const override { return true; }

 private:
  RunRecovery recovery_;
};

absl::StatusOr<Run> ReadLiveRun(Database& database, const InstanceHead& head) {
  SUREFOOT_ASSIGN_OR_RETURN(std::optional<v1::Run> header, ReadRunHeader(database, head.run_id));
  SUREFOOT_ASSIGN_OR_RETURN(const int plans, CountPlans(database, head.run_id));
  // Another server has ended the run and deleted its instance, so the write will lose its race.
  if (!header) header.emplace().set_id(head.run_id);
  return Run::Recover(*std::move(header), plans, head.dispatch.get());
}

}  // namespace

bool IsAbandoned(const InstanceView& view, const std::string& self) {
  if (!view.instance) return false;
  const InstanceHead& head = view.instance->head;
  if (head.run_id.empty() || head.run_id == view.local_run) return false;
  return head.run_owner == self || !head.owner_has_lease;
}

void RunRecovery::Prepare(const Instance& instance, Operation::Done done) {
  context_.store.Run(
      Lane::kRead,
      [&head = instance.head](Database& database) { return ReadLiveRun(database, head); },
      [this, done = std::move(done)](absl::StatusOr<Run> run) mutable {
        if (!run.ok()) return done(run.status());
        run_ = *std::move(run);
        done(absl::OkStatus());
      });
}

absl::Status RunRecovery::ServerLost() {
  return Error(v1::ERROR_REASON_RUN_INTERRUPTED,
               "the server that drove the run stopped, or lost its store");
}

absl::StatusOr<Decision> RunRecovery::Decide(const Instance& instance,
                                             const absl::Status& cause) const {
  Event event{.kind = Event::Cancel(), .time = context_.runtime.Now()};
  if (!instance.head.run_cancelled) event.kind = Event::Interrupt{cause};
  Transition transition =
      Advance(*run_, {.state = instance.state, .memory = instance.memory}, event);
  Edit edit(instance);
  edit.AllowAnyRoleVersion();
  edit.AddTransition(transition, instance.world(), context_.self);
  NoteRunEnd(edit, transition.run, *transition.ending, event.time);
  SUREFOOT_ASSIGN_OR_RETURN(Decision decision, std::move(edit).Finish());
  decision.ended = {.id = instance.head.run_id,
                    .mode = run_->spec->header.mode(),
                    .ending = *std::move(transition.ending),
                    .recovered = true};
  return decision;
}

std::unique_ptr<Operation> MakeRecovery(const ServerContext& context) {
  return std::make_unique<Recovering>(context);
}

}  // namespace surefoot::server
