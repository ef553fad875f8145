// Takes the goals one at a time, in order of rank, once they have failed together. Each is kept if
// some plan reaches it along with those kept before it.

#pragma once

#include <cstdint>
#include <optional>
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
  // For many goals, of which some may be kUnreachable already, these two take its place. The first
  // keeps goals for as long as they simply follow on from the plan, and says whether that was all.
  bool KeepLeadingBatches();
  // The goals that do not follow on share the `spare` effort, and once that is spent are undecided.
  void DecideTheRest(int64_t spare);
  // Leaves out needless steps, and makes the plan as cheap as the restrictions allow. Returns
  // whether it is then proven that no plan for the kept goals is cheaper.
  bool Polish(Ambition ambition, int64_t effort);
  // Polishes the plan and narrows the conflicts, with the effort that is left. Returns as Polish
  // does.
  bool Finish();

  const std::vector<GoalVerdict>& goals() const { return goals_; }
  const CallSequence& calls() const { return calls_; }
  // What the steps that batches have added cost.
  double cost_of_batches() const { return cost_of_batches_; }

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
  std::vector<GoalVerdict*> TakeBatch(int size);
  std::optional<double> KeepBatch(std::span<GoalVerdict* const> batch);
  void SeekSparingly(GoalVerdict& verdict);
  void Spare(absl::FunctionRef<void()> work);

  const Request& request_;
  const Ambition ambition_;
  Budget& budget_;
  std::vector<GoalVerdict> goals_;
  int places_;  // What is left of the request's `max_goals`.

  // The goals kept so far, by rank; a plan for them; and the state in which it ends.
  GoalSet kept_;
  CallSequence calls_;
  Valuation end_;
  GoalSet undecided_alone_;  // A conflict of one of these may yet turn out to need no rival.

  // What an undecided goal imposes on those below it: banned calls, and a fixed start of the plan.
  Limit restricted_by_ = Limit::kNone;
  std::vector<CallId> banned_;
  std::optional<int> newly_undecided_;  // A goal whose restrictions are yet to be imposed.
  size_t fixed_steps_ = 0;
  Valuation after_fixed_steps_;

  // For many goals.
  std::optional<Batches> batches_;
  size_t next_ = 0;  // The rank of the first that is in no batch yet.
  int64_t spare_ = 0;
  double cost_of_batches_ = 0;
};

}  // namespace surefoot::search
