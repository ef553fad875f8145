#include "planner/runs/start.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/runs/late_reports.h"

namespace surefoot {
namespace {

absl::StatusOr<std::vector<Call>> ReadSteps(const v1::Steps& steps, const World& world) {
  if (steps.steps_size() > kMaxExplicitSteps) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                 absl::StrCat("a run takes at most ", kMaxExplicitSteps, " explicit steps, not ",
                              steps.steps_size()));
  }
  std::vector<Call> calls;
  for (const v1::Step& step : steps.steps()) {
    const std::vector<std::string> arguments(step.arguments().begin(), step.arguments().end());
    absl::StatusOr<Call> call = world.FindCall(step.action(), arguments);
    if (!call.ok()) {
      return Error(v1::ERROR_REASON_UNKNOWN_STEP,
                   absl::StrCat("step ", calls.size() + 1, ": ", call.status().message()));
    }
    calls.push_back(*std::move(call));
  }
  return calls;
}

absl::Status CheckReplans(int max_replans, v1::RunMode mode) {
  if (max_replans < 0 || max_replans > kMaxReplans) {
    return Error(
        max_replans < 0 ? v1::ERROR_REASON_INVALID_REQUEST : v1::ERROR_REASON_LIMIT_EXCEEDED,
        absl::StrCat("max_replans must be from 0 to ", kMaxReplans));
  }
  if (max_replans > 0 && mode != v1::RUN_MODE_THINK) {
    return Error(v1::ERROR_REASON_INVALID_REQUEST,
                 "ExecuteViaHandle never replans: leave max_replans at 0, or use Think");
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::Duration> ReadMaxWait(const v1::Start& start) {
  if (!start.has_max_wait()) return kDefaultMaxWait;
  const absl::Duration max_wait = ReadDuration(start.max_wait());
  if (max_wait >= absl::ZeroDuration()) return max_wait;
  return Error(v1::ERROR_REASON_INVALID_REQUEST, "max_wait cannot be negative");
}

}  // namespace

absl::StatusOr<RunSpec> ReadStart(const v1::Start& start, v1::RunMode mode, const World& world,
                                  std::shared_ptr<const std::vector<Goal>> goals,
                                  std::span<const KeptDoubt> doubts) {
  SUREFOOT_TRY(CheckNoBlockingDoubt(doubts));
  SUREFOOT_TRY(CheckReplans(start.max_replans(), mode));
  SUREFOOT_ASSIGN_OR_RETURN(const absl::Duration max_wait, ReadMaxWait(start));
  SUREFOOT_ASSIGN_OR_RETURN(Changes report, ReadAgentReport(start.state(), world));
  SUREFOOT_ASSIGN_OR_RETURN(PlanOrder order,
                            ReadPlanOrder(start.options(), world, std::move(goals)));
  if (start.has_steps()) {
    SUREFOOT_ASSIGN_OR_RETURN(std::vector<Call> steps, ReadSteps(start.steps(), world));
    order.steps = std::make_shared<const std::vector<Call>>(std::move(steps));
  }

  RunSpec spec{.order = std::move(order),
               .max_replans = start.max_replans(),
               .max_wait = max_wait,
               .first_report = std::move(report),
               .omit_final_state = start.omit_final_state(),
               .brings_goals = !start.options().goals().empty(),
               .record_idle_run = !start.request_id().empty()};
  if (!world.role().vocabulary.types.empty()) spec.sensors = FindSensors(start.sensors(), world);
  spec.header.set_instance(start.instance());
  spec.header.set_role(world.role().name);
  spec.header.set_mode(mode);
  spec.header.set_request_id(start.request_id());
  spec.header.set_attempt_id(start.attempt_id());
  return spec;
}

absl::StatusOr<Changes> ReadAgentReport(const StateMap& report, const World& world) {
  SUREFOOT_ASSIGN_OR_RETURN(Changes changes,
                            WithReason(v1::ERROR_REASON_INVALID_REPORT, ReadReport(report, world)));
  for (const Change& change : changes) {
    if (world.VariableOf(change.slot).external) {
      return Error(v1::ERROR_REASON_INVALID_REPORT,
                   absl::StrCat("`", world.SlotName(change.slot),
                                "` is external: an agent may read it, but not report it"));
    }
  }
  return changes;
}

absl::Status CheckOutcome(v1::Outcome outcome) {
  if (outcome != v1::OUTCOME_UNSPECIFIED && v1::Outcome_IsValid(outcome)) return absl::OkStatus();
  return Error(v1::ERROR_REASON_INVALID_REQUEST,
               "ActionResult.outcome must be SUCCEEDED, FAILED, UNKNOWN or STOPPED");
}

absl::Status CheckMayStop(const Action& action) {
  if (action.interruptible) return absl::OkStatus();
  return Error(v1::ERROR_REASON_INVALID_REQUEST,
               absl::StrCat("`", action.name, "` is not interruptible, so it cannot have stopped"));
}

absl::Status CheckOutput(const std::string& output) {
  if (output.size() <= kMaxOutputBytes) return absl::OkStatus();
  return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
               absl::StrCat("a body's output may have ", kMaxOutputBytes, " bytes, but this has ",
                            output.size()));
}

}  // namespace surefoot
