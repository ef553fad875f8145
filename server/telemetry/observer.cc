#include "server/telemetry/observer.h"

#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

void LogEndedRun(const Activity& activity, const EndedRun& run) {
  if (run.recovered) {
    return Log(LogLevel::kWarning, "ended an abandoned run",
               {{"run_id", run.id},
                {"instance", activity.instance},
                {"steps_in_doubt", std::ssize(activity.steps)}});
  }
  const Ending& ending = run.ending;
  const bool failed =
      ending.failure != v1::FAILURE_UNSPECIFIED && ending.failure != v1::FAILURE_WAITING;
  Log(!ending.idle && (failed || ending.steps > 0) ? LogLevel::kInfo : LogLevel::kDebug,
      "run ended",
      {{"run_id", run.id},
       {"trace_id", run.trace_id},
       {"instance", activity.instance},
       {"role", activity.role},
       {"steps", ending.steps},
       {"failure", failed ? v1::Failure_Name(ending.failure) : ""},
       {"detail", ending.message}});
}

}  // namespace

void Observer::OnCommit(size_t writes, absl::Duration time, const absl::Status& status) {
  metrics_.CountCommit(writes, time, status.ok());
  if (status.ok()) return;
  Log(LogLevel::kError, "commit failed",
      {{"error", std::string(status.message())}, {"writes", static_cast<int64_t>(writes)}});
}

void Observer::OnActivity(const Activity& activity) {
  for (const v1::StepResult& step : activity.steps) metrics_.CountStep(activity.role, step);
  if (const std::optional<EndedRun>& run = activity.ended) {
    metrics_.CountRun(run->mode, run->ending.failure, run->ending.replans);
    LogEndedRun(activity, *run);
  }
}

}  // namespace surefoot::server
