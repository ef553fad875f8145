#include "client/cli/offline/search.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/input/loaded_role.h"
#include "client/cli/input/situation.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/interrupt.h"
#include "client/cli/terminal/words.h"
#include "planner/base/error.h"
#include "planner/base/times.h"

namespace surefoot::cli {
namespace {

constexpr size_t kPddlMemory = size_t{4} << 30;
constexpr absl::Duration kQuietAtFirst = absl::Milliseconds(500);
constexpr absl::Duration kProgressPeriod = absl::Milliseconds(100);

absl::StatusOr<ExplainedPlan> PlanWithProgress(const State& state, const PlanQuery& query,
                                               const SearchFlags& flags, size_t memory_bytes) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return absl::FromChrono(std::chrono::steady_clock::now() - start); };
  absl::Duration next_progress = kQuietAtFirst;
  const auto interrupt = [&](int64_t expanded) {
    const absl::Duration spent = elapsed();
    if (spent > next_progress) {
      next_progress = spent + kProgressPeriod;
      Err().Progress(absl::StrCat("Searching: ", Count(expanded, "state"), " in ",
                                  absl::ToInt64Seconds(spent), "s. Ctrl-C stops."));
    }
    if (Interrupted()) return Limit::kCancelled;
    const bool late = flags.time_limit > absl::ZeroDuration() && spent > flags.time_limit;
    return late ? Limit::kTime : Limit::kNone;
  };
  CatchInterrupts();
  absl::StatusOr<ExplainedPlan> explained =
      PlanAndExplain(Planner(state.shared_world()), state, query,
                     {.memory_bytes = memory_bytes, .interrupt = interrupt});
  if (next_progress > kQuietAtFirst) Err().Progress("");
  SUREFOOT_TRY(explained.status());
  WriteDuration(elapsed(), *explained->message.mutable_stats()->mutable_search_time());
  return explained;
}

}  // namespace

absl::StatusOr<Searched> SearchFiles(const Invocation& invocation) {
  const absl::StatusOr<LoadedRole> loaded = LoadRole(invocation.files, invocation.json);
  SUREFOOT_TRY(loaded.status());
  Situation given;
  SUREFOOT_TRY(ApplySituation(invocation.situation, loaded->definition, given));
  absl::StatusOr<State> state = StateOf(*loaded, given);
  SUREFOOT_TRY(state.status());
  const absl::StatusOr<PlanQuery> query =
      ReadPlanOptions(PlanOptionsFor(invocation.search, given), state->world());
  SUREFOOT_TRY(query.status());
  const PlanQuery ground = WithGroundGoals(*query, state->world());
  size_t memory = static_cast<size_t>(invocation.search.memory_mib) << 20;
  if (memory == 0) memory = loaded->start ? kPddlMemory : SearchLimits().memory_bytes;
  absl::StatusOr<ExplainedPlan> explained =
      PlanWithProgress(*state, ground, invocation.search, memory);
  SUREFOOT_TRY(explained.status());
  const std::shared_ptr<const std::vector<Goal>> role_goals(loaded->role, &loaded->role->goals);
  Searched searched{*std::move(state), ground.goals ? ground.goals : role_goals,
                    std::move(explained->message)};
  for (const PlannedStep& step : explained->plan.steps) searched.calls.push_back(step.call);
  return searched;
}

}  // namespace surefoot::cli
