#include <filesystem>
#include <string>
#include <utility>

#include "client/cli/input/files.h"
#include "client/cli/offline/commands.h"
#include "client/cli/offline/search.h"
#include "client/cli/terminal/interrupt.h"
#include "client/cli/terminal/plan_view.h"
#include "planner/base/error.h"
#include "planner/formats/pddl.h"

namespace surefoot::cli {
namespace {

// Tools take the file's presence for a solution, so an earlier one must not outlive a failure.
absl::Status WritePlanFile(const std::string& path, const Searched& searched) {
  if (ReachesEveryGoal(searched.plan)) {
    return WriteFile(path,
                     WritePddlPlan(searched.calls, searched.plan.cost(), searched.state.world()));
  }
  if (std::error_code absent;
      std::filesystem::is_regular_file(std::filesystem::symlink_status(path, absent))) {
    std::filesystem::remove(path, absent);
  }
  Err().Line({path, " is not written, because the plan does not reach every goal."});
  return absl::OkStatus();
}

}  // namespace

Outcome PlanFiles(const Invocation& invocation) {
  const absl::StatusOr<Searched> searched = SearchFiles(invocation);
  SUREFOOT_TRY(searched.status());
  const v1::Plan& plan = searched->plan;
  if (invocation.json) {
    Out().Json(plan);
  } else {
    // Only what the plan changes, as a problem's state can be far larger than its plan.
    StateMap start;
    for (const v1::Step& step : plan.steps()) {
      for (const auto& [name, value] : step.predicted()) {
        const absl::StatusOr<Slot> slot = searched->state.world().FindSlot(name);
        if (slot.ok()) start[name] = ToMessage(searched->state.Get(*slot));
      }
    }
    PrintPlan(plan, std::move(start));
  }
  if (!invocation.plan_file.empty()) SUREFOOT_TRY(WritePlanFile(invocation.plan_file, *searched));
  if (Interrupted()) return Exit::kInterrupted;
  return ReachesEveryGoal(plan) ? Exit::kFine : Exit::kUnmet;
}

}  // namespace surefoot::cli
