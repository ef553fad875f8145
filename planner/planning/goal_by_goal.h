// Takes the goals one at a time, in order of rank, once they have failed together. Each is kept if
// some plan reaches it along with those kept before it.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/planning/attempt.h"
#include "planner/planning/batches.h"
#include "planner/planning/plan.h"

namespace surefoot::search {

class GoalByGoal {
 public:
  // `goals` are ranked. The request and the budget must outlive this.
  GoalByGoal(const Request& request, std::vector<GoalVerdict> goals, Ambition ambition,
             Budget& budget);

  // Gives each goal its verdict, spending at most `effort`. Call it once.
  void Decide(int64_t effort);
  // The same for many goals, of which some may be kUnreachable already. Those that do not simply
  // follow on from the plan so far share the `spare` effort, and once that is spent are undecided.
  void DecideInBatches(int64_t spare);
  // Leaves out needless steps, and makes the plan as cheap as the restrictions allow. Returns
  // whether it is then proven that no plan for the kept goals is cheaper.
  bool Polish(Ambition ambition, int64_t effort);
  // Polishes the plan and narrows the conflicts, with the effort that is left. Returns as Polish
  // does.
  bool Finish();

  const std::vector<GoalVerdict>& goals() const { return goals_; }
  const CallSequence& calls() const { return calls_; }

 private:
  struct Finding {
    Outcome outcome = Outcome::kStopped;
    Limit limit = Limit::kNone;
    CallSequence calls;
  };

  bool restricted() const { return restricted_by_ != Limit::kNone; }

  void DecideOne(GoalVerdict& verdict);
  void KeepThoseReachedByChance();
  void Keep(GoalVerdict& verdict);
  void Seek(GoalVerdict& verdict);
  Finding Search(const GoalSet& goals, const Valuation& from, int64_t effort);
  bool IsImpossible(GoalSet goals, int64_t effort);
  int FindRival(int goal);
  void Append(const CallSequence& calls);
  void LeaveUndecided(GoalVerdict& verdict, const Finding& finding);
  void Restrict(int undecided_goal);
  void NarrowConflict(int goal, std::vector<int>& rivals);
  int64_t ModelSize() const;

  // In goal_by_goal_batches.cc.
  std::vector<GoalVerdict*> TakeBatch(std::span<GoalVerdict>& rest);
  bool KeepBatch(std::span<GoalVerdict* const> batch, Batches& batches);
  void SeekSparingly(GoalVerdict& verdict, Batches& batches);
  void Spare(absl::FunctionRef<void()> work);

  const Request& request_;
  const Ambition ambition_;
  Budget& budget_;
  std::vector<GoalVerdict> goals_;
  int places_;  // What is left of the request's `max_goals`.
  int64_t spare_ = 0;

  // The goals kept so far, by rank; a plan for them; and the state in which it ends.
  GoalSet kept_;
  CallSequence calls_;
  Valuation end_;

  // What an undecided goal imposes on those below it: banned calls, and a fixed start of the plan.
  Limit restricted_by_ = Limit::kNone;
  std::vector<CallId> banned_;
  std::optional<int> newly_undecided_;  // A goal whose restrictions are yet to be imposed.
  size_t fixed_steps_ = 0;
  Valuation after_fixed_steps_;
};

}  // namespace surefoot::search
