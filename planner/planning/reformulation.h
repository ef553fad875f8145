// A request in the form that search takes, and the way back from its plan.
//
// The role is made plain, pending effects are laid over the state, and a goal may be followed by
// *stand-ins*: lesser goals of its name and rank, which count when it cannot itself be reached.
// A `when` that is unknown becomes a part of its goal's condition, so that it can be observed.

#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/compile/determinize/plain_role.h"
#include "planner/planning/plan.h"
#include "planner/planning/query.h"

namespace surefoot::search {

struct StandIn {
  int goal;  // A position among the request's goals.
  Expression condition;
};

// The parts of conjunctions that the instance's own steps undid, in the order of their goals.
std::vector<StandIn> UndoneParts(const PlanQuery& query, const State& state);

class Reformulation {
 public:
  // With a null `role`, the state's own is plain, and `compiler` is its compiler. `stand_ins` are
  // in the order of their goals.
  Reformulation(const Compiler& compiler, std::shared_ptr<const PlainRole> role, State state,
                const PlanQuery& query, const std::vector<StandIn>& stand_ins);

  // The errors are those of Planner::MakePlan.
  absl::Status Solve(Budget& budget);

  // Stand-ins that find out what the plan's proofs only guessed at.
  std::vector<StandIn> GuessedUnknowns(Budget& budget) const;
  // Leaves undecided the goals whose proofs rest on such guesses.
  void DoubtProofs(Budget& budget);

  // The plan in the request's own terms, for the state that was `measured`. Steps that bring a
  // value from outside become its assumptions.
  Plan Restore(const State& measured) const;

  // The rest is in the reformulated terms.
  const PlainRole* role() const { return role_.get(); }
  const Compiler& compiler() const { return role_ != nullptr ? role_->compiler() : compiler_; }
  const std::shared_ptr<const CompiledRole>& compiled() const { return compiled_; }
  const State& state() const { return state_; }
  const PlanQuery& query() const { return query_; }
  const Plan& plan() const { return plan_; }
  Plan& plan() { return plan_; }
  const std::vector<Goal>& goals() const { return GoalsOf(query_, state_.world()); }
  // The request's goal that this one is, or stands in for.
  int OwnerOf(int goal) const { return owners_[goal]; }
  bool IsStandIn(int goal) const { return goal > 0 && owners_[goal - 1] == owners_[goal]; }

 private:
  void AddGoals(const std::vector<Goal>& asked, const std::vector<StandIn>& stand_ins);
  bool MayBeFoundOut(const Goal& goal) const;
  // The model's variables that a ruled-out goal depends on, and that are assumed only roughly.
  std::vector<Slot> GuessesBehind(const GoalVerdict& one, Budget& budget) const;
  std::vector<Change> InOwnTerms(std::vector<Change> assumed) const;

  const Compiler& compiler_;
  const std::shared_ptr<const PlainRole> role_;
  State state_;
  PlanQuery query_;
  std::vector<int> owners_;         // By goal.
  std::vector<int> unknown_whens_;  // The goals whose `when` has joined their condition.
  Plan plan_;
  std::shared_ptr<const CompiledRole> compiled_;
};

}  // namespace surefoot::search
