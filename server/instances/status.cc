#include "server/instances/status.h"

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "server/base/ids.h"

namespace surefoot::server {

StatusClock ClockOf(const InstanceHead& head, absl::Time now) {
  return {.now = now, .role_version = head.role_version, .role_time = head.role_time};
}

StandingPtr StandingOf(const InstanceHead& head, absl::Time now) {
  return CurrentStanding(head.standing, ClockOf(head, now));
}

void NoteRunEnd(Edit& edit, const Run& run, const Ending& ending, absl::Time now) {
  const Instance& next = edit.next();
  // A run that was never stored may end while another server has a run. That one decides.
  if (!next.head.run_id.empty()) return;
  edit.SetStanding(AfterRun(StandingOf(next.head, now), run, ending,
                            {.state = next.state,
                             .goals = next.goals.get(),
                             .doubts = next.doubts(),
                             .memory = next.memory},
                            ClockOf(next.head, now)));
}

// While a run is stored as live, its end will take the change into account.
void NoteOutsideValues(Edit& edit, const Changes& changes, absl::Time now) {
  const Instance& next = edit.next();
  if (!next.head.run_id.empty() || next.head.standing->code == v1::STATUS_CODE_READY) return;
  const World& world = next.world();
  const Variable* const variables = world.role().vocabulary.variables.data();
  for (const Change& change : changes) {
    if (!next.goals && !next.role->matters[&world.VariableOf(change.slot) - variables]) continue;
    const std::string reason = absl::StrCat("`", world.SlotName(change.slot), "` has changed");
    return edit.SetStanding(AfterChange(StandingOf(next.head, now), reason, now));
  }
}

void NoteOtherObjects(Edit& edit, const char* reason, absl::Time now) {
  edit.SetStanding(AfterChange(StandingOf(edit.next().head, now), reason, now));
}

absl::StatusOr<Decision> DecideResolution(const Instance& instance,
                                          const v1::ResolveStepRequest& request,
                                          const v1::StepResult& row, absl::Time now,
                                          v1::StepResult& resolved_row) {
  const DoubtFacts facts = {instance.state, instance.doubts(), instance.memory,
                            instance.goals.get(), now};
  SUREFOOT_ASSIGN_OR_RETURN(Resolved resolved, ResolveDoubt(request, row, facts));
  resolved_row = resolved.row;
  if (!resolved.records) return Decision();
  Edit edit(instance);
  edit.AddResolution(request.run_id(), resolved);
  edit.SetStanding(AfterResolution(StandingOf(instance.head, now),
                                   request.resolution() == v1::RESOLUTION_EXECUTED,
                                   edit.next().doubts(), ClockOf(instance.head, now)));
  return std::move(edit).Finish();
}

absl::Status CheckMayRun(const InstanceHead& head, const v1::Run& header) {
  if (head.standing->code == v1::STATUS_CODE_FINISHED) return InstanceFinished(head.name);
  const std::string& fenced = head.standing->fenced;
  if (fenced.empty() || (fenced != header.id() && fenced != header.attempt_id())) {
    return absl::OkStatus();
  }
  return Error(v1::ERROR_REASON_RUN_INTERRUPTED, "the agent has called RecoverRun for this run");
}

absl::Status InstanceFinished(const std::string& name) {
  return Error(v1::ERROR_REASON_INSTANCE_FINISHED,
               absl::StrCat("the instance `", name, "` is finished, and takes no more runs"));
}

void WriteSummary(const InstanceHead& head, std::span<const KeptDoubt> doubts,
                  const std::string& run_id, absl::Time now, v1::Instance& out) {
  out.set_name(head.name);
  out.set_role(head.role);
  out.set_etag(EtagOf(head));
  WriteTime(head.create_time, *out.mutable_create_time());
  out.set_run_id(run_id);
  for (const KeptDoubt& kept : doubts) {
    if (!kept.resolved) *out.add_doubts() = kept.doubt;
  }
  if (run_id.empty()) return WriteStatus(*StandingOf(head, now), *out.mutable_status());
  WriteStatus({.code = v1::STATUS_CODE_RUNNING,
               .since = Ids::TimeOf(run_id),
               .reason = absl::StrCat("run ", run_id, " is live")},
              *out.mutable_status());
}

void WriteInstance(const Instance& instance, const std::string& run_id, absl::Time now,
                   v1::Instance& out) {
  out = instance.DefinitionMessage();
  WriteSummary(instance.head, instance.doubts(), run_id, now, out);
  WriteState(instance.state, *out.mutable_state());
  for (const Memory::Entry& entry : instance.memory.entries()) *out.add_memory() = *entry.record;
}

}  // namespace surefoot::server
