// Means-ends analysis (Newell and Simon, 1961), on the real state at the end of a draft.
//
// For a condition that fails, it picks the operator that promises to close the gap most cheaply,
// makes that operator's preconditions hold in the same way, and takes it. Since every step is
// really taken, what one uses up is missing for the next, which is what a relaxed plan cannot see.
// It is quick and incomplete: it backtracks little, and relies on being tried again with other
// luck, and with what it has learnt about which conditions to see to first.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "planner/base/random.h"
#include "planner/search/local/draft.h"

namespace surefoot::search {

class MeansEnds {
 public:
  // The arguments must outlive this.
  MeansEnds(const FlatTask& task, const MeansTable& means, Prices& prices,
            const Penalties& penalties, Random& random, Budget& budget);

  struct Style {
    int64_t most_work = 0;
    double noise = 0;            // Guesses of cost are raised at random by up to this share.
    bool in_batches = true;      // Whether it gathers at once for all the repetitions of a step.
    bool easiest_first = false;  // Of the parts of the goal.
  };

  // Extends the draft to meet as much of the goal as it can.
  void ReachGoal(Draft& draft, const Style& style);
  // Extends the draft with the operator and what it needs. False, and no change, if it cannot.
  bool Reach(FlatOperatorId op, Draft& draft, const Style& style);

  // The amount whose shortage has most often stopped it since the last call, or kNone.
  Quantity TakeBottleneck();
  int64_t TakeWork() { return std::exchange(unreported_work_, 0); }

 private:
  struct Need {
    Condition condition;
    double spare = 0;  // How much further it is worth going while at it.
    bool was_met = false;
    bool waived = false;
  };
  using Needs = absl::InlinedVector<Need, 8>;
  using Excuses = absl::InlinedVector<Quantity, 2>;
  class Protection;

  void Begin(Draft& draft, const Style& style);
  double DistasteFor(FlatOperatorId op) const;
  bool Spend(int64_t work);
  const double* state() const { return draft_->state(); }
  double Gap(const Condition& condition) const { return task_.Gap(condition, state()); }
  double Noisy(double cost) { return cost * (1 + style_.noise * random_.Fraction()); }

  bool Perform(FlatOperatorId id, Needs& needs);
  std::optional<Flaw> FlawToMend(std::span<const Flaw> flaws, const Needs& needs,
                                 const Excuses& overdrawn) const;
  bool MeetAll(Needs& needs, bool of_goal);
  Need* MostUrgent(Needs& needs);
  bool Meet(const Condition& condition, double spare = 0, std::span<const Need> siblings = {});
  bool MeetAny(std::span<const Conjunction> alternatives, std::span<const Need> siblings);
  double EstimateBeside(std::span<const Need> siblings, const Conjunction& conditions);
  bool TravelTo(const Position& position);
  bool CloseGap(const Condition& condition, double spare);
  bool Use(const Means& means, const Condition& condition, const Condition& wish);
  Needs NeedsOf(FlatOperatorId op, double repetitions) const;
  Condition Regress(const Means& means, const Condition& condition) const;
  Condition Shifted(const Flaw& flaw) const;
  bool IsCircular(const Condition& condition) const;

  const Means* Cheapest(const Condition& wish);
  double Appraise(const Means& means, const Condition& wish);
  double GainOf(const Means& means, const Condition& wish);
  double SideEffectsOf(const Means& means);

  const FlatTask& task_;
  const Quantities& quantities_;
  const MeansTable& means_;
  Prices& prices_;
  const Penalties& penalties_;
  Random& random_;
  Budget& budget_;  // Only to heed an interruption.

  // What it has learnt, by quantity.
  std::vector<int> urgency_;
  std::vector<int> shortages_;
  int64_t shortage_count_ = 0;

  // For the call at hand.
  Draft* draft_ = nullptr;
  Style style_;
  Word taste_ = 0;
  int64_t work_left_ = 0;
  int64_t unreported_work_ = 0;
  std::vector<Condition> pursued_;           // From the outermost inward.
  std::vector<int> bans_;                    // By operator: it is being tried, or has failed.
  std::vector<const Condition*> protected_;  // By variable: the innermost need of it.
  std::vector<double> scratch_;
};

}  // namespace surefoot::search
