// Local search: finds and improves plans by editing a list of steps, with travel left implicit.
//
// Means-ends analysis or a beam writes a first draft. Simulated annealing then edits it, first
// until it has no flaws and later to make it cheaper. A bandit learns which edits, and which ways
// to mend them, suit the task. It proves nothing, and its luck is the same on every run.

#pragma once

#include <cstdint>
#include <optional>

#include "planner/base/budget.h"
#include "planner/search/local/bandit.h"
#include "planner/search/local/beam.h"
#include "planner/search/local/editor.h"
#include "planner/search/local/mender.h"
#include "planner/search/result.h"

namespace surefoot::search {

// Each method takes the best result so far, and replaces it with any plan that is cheaper.
class LocalSearch {
 public:
  // `task` is `source` from `start`, flattened. All but `task` must outlive this.
  LocalSearch(const Task& source, const Word* start, FlatTask task, Budget& budget);

  // Looks for any plan, going on from its earlier tries. `effort` is the size of its turn, of which
  // the budget may allow less.
  void Find(int64_t effort, Result& best);
  // Anneals a plan once, cooling over all that the budget allows. That is a new plan of the beam's,
  // or else the best. Requires a solved result.
  void Improve(Result& best);
  // Goes on with its beam search, or starts a wider one, until that ends or the budget does.
  void RunBeam(Result& best);

  // What the last beam's plan came to after annealing. Infinite if it had none, and 0 until known.
  double beam_cost() const { return beam_cost_; }
  size_t bytes() const;

 private:
  struct FlatPlan {
    FlatSteps steps;
    double cost = HUGE_VAL;
  };

  bool Charge();
  void Construct(int64_t effort);
  void Repair(int64_t effort, Result& best);
  void StartBeam(const Result& best);
  bool TryAnEdit(double heat, bool allows_flaws, Result& best);
  void Adopt(const Result& best);
  void Rescore();
  void Offer(Result& best);

  const Task& source_;
  const Word* start_;
  Budget& budget_;
  const FlatTask task_;
  Random random_;
  const MeansTable means_;
  Prices prices_;
  Penalties penalties_;
  MeansEnds means_ends_;
  Editor editor_;
  Mender mender_;
  Bandit bandit_;
  int64_t work_ = 0;

  Draft current_;
  Draft candidate_;
  FlatSteps edited_;
  int constructions_ = 0;
  int annealings_ = 0;

  FlatPlan best_;
  double least_cost_seen_ = HUGE_VAL;  // In the annealing at hand.

  std::optional<Beam> beam_;
  int beams_ = 0;
  std::optional<FlatSteps> beam_plan_;  // Until it has been annealed.
  double beam_cost_ = 0;
};

}  // namespace surefoot::search
