// The part of the run machine that says how a run ended: to its agent, and for the instance.

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "planner/base/times.h"
#include "planner/runs/holdups.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

constexpr size_t kMaxWaitsInResult = 20;
constexpr size_t kMaxCallsInMessage = 10;
constexpr size_t kTellingBytes = 200;  // Of a reason, which may have been cut further on.

void AddClause(const std::string& clause, v1::RunResult& result) {
  if (absl::StrContains(result.message(), clause)) return;  // A verdict's explanation has said it.
  result.set_message(absl::StrCat(absl::StripSuffix(result.message(), "."), "; ", clause));
}

}  // namespace

// Without its steps and its state.
v1::RunResult TransitionBuilder::MakeResult(bool all_goals_hold) const {
  v1::RunResult result;
  result.set_success(run_.failure == v1::FAILURE_UNSPECIFIED);
  result.set_failure(run_.failure);
  result.set_message(run_.failure_message);
  result.set_replans(run_.replans);
  for (const auto& [number, record] : memory_.entries()) {
    const std::string& action = record->suspension().action();
    if (record->has_suspension() && std::ranges::count(result.suspended(), action) == 0) {
      result.add_suspended(action);
    }
  }
  if (!result.success() && !result.suspended().empty()) {
    AddClause(absl::StrCat("`", absl::StrJoin(result.suspended(), "`, `"),
                           result.suspended_size() == 1 ? "` is suspended" : "` are suspended"),
              result);
  }
  if (!thinks() || spec_.recovered) return result;

  result.set_all_goals_hold(all_goals_hold);
  if (!run_.itinerary) return result;
  WriteGoalOutcomes(result);
  for (size_t i = 0; i < std::min(waits_.size(), kMaxWaitsInResult); ++i) {
    *result.add_waits() = waits_[i];
  }
  // A miss that no plan had to do without is no news.
  if (spec_.max_replans == 0 && run_.plans == 1 && run_.failure != v1::FAILURE_NO_PLAN) {
    return result;
  }
  const std::vector<Call> given_up = GivenUp();
  std::vector<std::string> named;
  for (const Call& call : given_up) {
    WriteCall(call, world(), *result.add_given_up());
    if (named.size() == kMaxCallsInMessage) continue;
    // A worker's run may know of the miss only from the memory.
    std::string why = spec_.served ? LastMissOf(call, world(), memory_) : "";
    const absl::string_view deed = absl::StripPrefix(why, "it");
    if (absl::StrContains(run_.failure_message, deed.substr(0, kTellingBytes))) why.clear();
    named.push_back(
        absl::StrCat("`", world().CallName(call), "`", why.empty() ? "" : " (" + why + ")"));
  }
  if (given_up.size() > named.size()) {
    named.push_back(absl::StrCat("and ", given_up.size() - named.size(), " more"));
  }
  if (!result.success() && !named.empty()) {
    AddClause(absl::StrCat("gave up on ", absl::StrJoin(named, ", ")), result);
  }
  return result;
}

void TransitionBuilder::WriteGoalOutcomes(v1::RunResult& result) const {
  const Itinerary& itinerary = *run_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::GoalVerdict& verdict = itinerary.plan.goals(rank);
    const int goal = itinerary.ranked_goals[rank];
    const bool needs_no_step =
        verdict.verdict() == v1::VERDICT_ALREADY_HOLDS || verdict.verdict() == v1::VERDICT_INACTIVE;
    const bool reached_earlier = needs_no_step && run_.pursuits[goal] == Run::Pursuit::kPlanned;
    v1::GoalOutcome& outcome = *result.add_goals();
    outcome.set_name(verdict.name());
    outcome.set_holds(IsMet(goals()[goal]));
    outcome.set_verdict(reached_earlier ? v1::VERDICT_PLANNED : verdict.verdict());
    if (!reached_earlier) {
      outcome.set_explanation(verdict.explanation());
    } else {
      outcome.set_explanation(run_.plans > 1 && outcome.holds()
                                  ? "An earlier plan of this run reached it."
                                  : "An earlier plan set out for it.");
    }
  }
}

void TransitionBuilder::WriteOutlook(Ending& ending) const {
  if (!thinks() || !run_.itinerary || run_.itinerary->given) return;
  // What a caller's run has given up, a worker's may still try.
  ending.nothing_to_do =
      at_rest_ && !has_moved() && !run_.progress.disturbed && run_.misses.given_up().empty();
  if (ending.all_goals_hold) return;

  ending.waits = WaitsForEffects(false, world(), memory_);
  for (const v1::Wait& wait : waits_) {
    if (wait.kind() == v1::WAIT_KIND_PAUSE) ending.waits.push_back(wait);
  }
  const Itinerary& itinerary = *run_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::GoalVerdict& verdict = itinerary.plan.goals(rank);
    if (IsMet(goals()[itinerary.ranked_goals[rank]])) continue;
    if (verdict.lacks_calls() || verdict.waits_for().empty()) continue;
    v1::Wait& wait = ending.waits.emplace_back();
    wait.set_kind(v1::WAIT_KIND_EXTERNAL);
    *wait.mutable_variables() = verdict.waits_for();
  }
  // The first to end decide when it is looked at again.
  std::ranges::stable_sort(ending.waits, {}, [](const v1::Wait& wait) {
    return wait.has_until() ? ReadTime(wait.until()) : absl::InfiniteFuture();
  });
  if (ending.waits.size() <= kMaxWaitsInResult) return;
  const bool needs_measuring = std::ranges::any_of(ending.waits, &v1::Wait::needs_measuring);
  ending.waits.resize(kMaxWaitsInResult);
  if (needs_measuring) ending.waits.back().set_needs_measuring(true);
}

}  // namespace surefoot
