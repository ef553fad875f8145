#include "server/runs/run_operation.h"

#include "server/instances/status.h"

namespace surefoot::server {

Weight LiveRun::RunOperation::WeightOf(const Instance& instance) {
  constexpr double kLightEvaluationWork = 100'000;
  return instance.world().evaluation_work() > kLightEvaluationWork ? Weight::kHeavy
                                                                   : instance.weight();
}

absl::StatusOr<Decision> LiveRun::RunOperation::Take(const Run& run, RunState state,
                                                     std::span<const Slot> changed,
                                                     const Event& event) {
  const InstancePtr instance = state.instance();
  const bool has_begun = !std::holds_alternative<Event::Begin>(event.kind);
  InstanceFacts facts = {state.state(), instance->doubts(), changed, instance->memory};
  if (has_begun) {
    facts.previous = &live_->state_->state();
    facts.disturbed = live_->state_->instance()->head.revision != instance->head.revision;
  }
  Transition& transition = transition_.emplace(Advance(run, facts, event));

  Decision decision;
  if (transition.records || transition.ending) {
    const bool has_records = transition.records.has_value();
    Edit edit(*instance);
    if (has_begun) edit.AllowAnyRoleVersion();
    if (has_records)
      edit.AddTransition(transition, state.state().world(), live_->context_.server.self);
    if (transition.ending) NoteRunEnd(edit, transition.run, *transition.ending, event.time);
    if (has_records || edit.changes_standing()) {
      SUREFOOT_ASSIGN_OR_RETURN(decision, std::move(edit).Finish());
      state.Follow(decision.next, transition.changes);
      wrote_ = true;
    }
  }
  if (transition.ending) {
    decision.ended = {.id = live_->id_,
                      .trace_id = live_->channel_->trace_id(),
                      .mode = live_->mode_,
                      .ending = *transition.ending};
  }
  state_ = std::move(state);

  size_t values = 0;
  for (const v1::ServiceMessage& message : transition.messages) {
    values += message.changes().size();
    if (message.has_objects()) {
      values += CountObjects(message.objects().added()) + message.objects().removed().size();
    }
    if (message.has_run_action()) values += message.run_action().predicted().size();
    if (message.has_result())
      values += message.result().state().size() + message.result().steps().size();
  }
  answer_weight_ = HeavyIf(values > kLightValues);
  return decision;
}

void LiveRun::RunOperation::Answer(const InstanceView& view) {
  if (!transition_) return;
  for (v1::ServiceMessage& message : transition_->messages) {
    // Under another version of the role, the run has not seen the whole state.
    if (message.has_result() && !state_->is_translated()) {
      message.set_state_etag(EtagOf(view.instance->head));
    }
    live_->channel_->Send(message);
  }
}

void LiveRun::RunOperation::Conclude(Mailbox& mailbox, const absl::Status& status) {
  LiveRun& live = *live_;
  if (!status.ok()) {
    live.Close(status, &mailbox);
    // The store may show the run as live. A refresh finds it abandoned, and ends it there.
    if (wrote_ || (live.run_ && live.run_->recorded)) {
      live.context_.instances.Refresh(mailbox.view().name);
    }
    return;
  }
  if (!transition_) return;
  live.run_ = std::move(transition_->run);
  live.state_ = std::move(state_);
  live.CarryOut(*transition_, mailbox);
}

}  // namespace surefoot::server
