#include "tests/runs/machine_rig.h"

#include <gtest/gtest.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/formats/role_file.h"
#include "planner/runs/effects.h"
#include "planner/runs/remembering.h"

namespace surefoot::testing {

MachineRig::MachineRig(const std::string& role_yaml) { ChangeRole(role_yaml); }

void MachineRig::ChangeRole(const std::string& role_yaml) {
  const RoleFile file = ReadRoleFile(role_yaml, "role");
  for (const auto& mistake : file.diagnostics) {
    EXPECT_NE(file.role, nullptr) << ToString(mistake);
  }
  const std::shared_ptr<const World> world = World::Create(file.role).value();
  State next(world);
  if (state_) {
    state_->ForEach([&](Slot old, const Value& value) {
      const std::optional<Slot> slot = world->TryFindSlot(state_->world().SlotName(old));
      if (slot) next.Set(*slot, world->Fit(*slot, value).value());
    });
  }
  state_ = std::move(next);
  planner_ = std::make_unique<Planner>(world);
}

void MachineRig::Start(const v1::Start& start, v1::RunMode mode, bool served) {
  RunSpec spec = ReadStart(start, mode, state().world(), nullptr, doubts_).value();
  spec.header.set_id(absl::StrCat("run", ++runs_));
  spec.served = served;
  run_.emplace(std::move(spec));
  changed_.clear();
  disturbed_ = false;
  previous_ = state_;
  Take(Event::Begin());
}

void MachineRig::Send(const v1::AgentMessage& message) {
  Take(Event::AgentSent{std::make_shared<const v1::AgentMessage>(message)});
}

void MachineRig::Take(Event::Kind event) {
  while (true) {
    const InstanceFacts facts = {*state_, doubts_, changed_, memory_, &*previous_, disturbed_};
    const Transition transition = Advance(*run_, facts, {.kind = event, .time = now_});
    Store(transition);
    if (transition.plan) {
      event = Event::Planned{std::make_shared<const Itinerary>(
          MakeItinerary(*planner_, *state_, *transition.plan, {}).value())};
    } else if (transition.proceed) {
      event = Event::Proceed();
    } else {
      return;
    }
  }
}

void MachineRig::Store(const Transition& transition) {
  run_ = transition.run;
  if (transition.state) state_ = transition.state;
  if (transition.memory) memory_ = *transition.memory;
  EXPECT_TRUE(transition.records || !transition.memory);
  if (transition.records) StoreDoubts(*transition.records);
  previous_ = state_;
  changed_.clear();
  disturbed_ = false;
  for (const Timer& timer : transition.timers) wake_time_ = now_ + timer.delay;
  if (transition.ending) {
    ending_ = *transition.ending;
    result_.Clear();
  }
  for (const v1::ServiceMessage& message : transition.messages) {
    if (message.has_run_action()) body_out_ = message.run_action();
    if (message.has_result()) result_ = message.result();
    if (on_message) on_message(message);
  }
}

void MachineRig::StoreDoubts(const RunRecords& records) {
  ++writes_;
  for (const v1::Doubt& gone : records.forget_doubts) {
    std::erase_if(doubts_, [&](const KeptDoubt& kept) {
      return kept.doubt.run_id() == gone.run_id() && kept.doubt.step() == gone.step();
    });
  }
  doubts_.insert(doubts_.end(), records.keep_doubts.begin(), records.keep_doubts.end());
}

void MachineRig::Update(const StateMap& report) {
  Changes changes = ReadReport(report, state().world()).value();
  RoundToExpected(*state_, memory_, changes);
  for (const auto& [slot, value] : changes) {
    if (state_->Get(slot) == value) continue;
    state_->Set(slot, value);
    changed_.push_back(slot);
  }
  Reconcile(*state_, state().world().role().goals, memory_);
  if (phase() == Run::Phase::kWaiting) Take(Event::Changed());
}

void MachineRig::Resolve(v1::ResolveStepRequest request) {
  const v1::Doubt doubt = doubts_.front().doubt;
  request.set_run_id(doubt.run_id());
  request.set_step(doubt.step());
  const Resolved resolved = ResolveDoubt(request, DispatchedRow(doubt, 0, v1::STEP_STATUS_IN_DOUBT),
                                         {*state_, doubts_, memory_, nullptr, now_})
                                .value();
  state_->Apply(resolved.state);
  memory_ = resolved.memory;
  StoreDoubts(resolved.records.value_or(RunRecords()));
}

void MachineRig::Retry() {
  TakeBackSetbacks(memory_);
  disturbed_ = true;
}

void MachineRig::Wake() {
  now_ = std::max(now_, wake_time_);
  Take(Event::TimedOut{run_->agent_timer});
}

const Value& MachineRig::Get(const std::string& name) const {
  return state().Get(state().world().FindSlot(name).value());
}

}  // namespace surefoot::testing
