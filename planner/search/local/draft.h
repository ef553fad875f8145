// A plan that is being written: its steps, with travel left implicit, and the state after each.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/search/local/penalties.h"
#include "planner/search/local/routes.h"

namespace surefoot::search {

using FlatSteps = std::vector<FlatOperatorId>;

class Draft {
 public:
  // An empty draft. The arguments must outlive it.
  Draft(const FlatTask& task, Routes& routes, const Penalties& penalties);

  int size() const { return static_cast<int>(steps_.size()); }
  const FlatSteps& steps() const { return steps_; }
  // The state after `count` steps. Valid until the draft grows.
  const double* StateAfter(int count) const { return &states_[count * width_]; }
  const double* state() const { return StateAfter(size()); }
  // The cost of the first `count` steps, with the penalties for their flaws.
  double ScoreAfter(int count) const { return marks_[count].score; }
  double ScoreSoFar() const { return marks_[size()].score; }
  // The length of the travel that taking the operator after `count` steps would add. Requires
  // a further step, or the conclusion.
  double DetourFor(const FlatOperator& op, int count) const;
  // Those of the steps, and then those of the goal if the draft has been concluded.
  std::span<const Flaw> flaws() const { return flaws_; }
  std::span<const Flaw> FlawsSince(int count) const { return flaws().subspan(marks_[count].flaws); }

  // Travels by the usual routes to where the operator must be taken, and takes it. False, and no
  // change, if a condition fails that is not tolerated, or if the draft is full.
  bool Take(FlatOperatorId op) { return Append(op, Failures::kRefuse); }
  // The same, but any condition may fail and be listed as a flaw. False if there is no route.
  // For kNone it concludes the draft in that way.
  bool Force(FlatOperatorId op);
  void Truncate(int count);
  // Makes it an empty draft from another start.
  void Restart(const double* state);
  // Makes this the first `count` steps of `other`.
  void CopyPrefix(const Draft& other, int count);
  // Makes this a concluded draft of those of the steps that apply.
  void Rewrite(const FlatSteps& steps);

  // Travels as far as it can toward where the goal wants the plan to end, and lists what is then
  // missing as flaws. The next change undoes it.
  void Conclude() { Conclude(Failures::kRefuse); }

  // These require a concluded draft.
  const double* final_state() const { return StateAfter(size() + 1); }
  // The cost, with the penalties for all its flaws.
  double score() const { return score_; }
  bool IsPlan() const { return flaws_.empty(); }
  // The task's own operators, travel included.
  Steps SpellOut();

  size_t bytes() const { return states_.capacity() * sizeof(double); }
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  enum class Failures : uint8_t { kRefuse, kList };
  struct Mark {
    double score = 0;
    int flaws = 0;
  };

  double* BeginStep(Failures failures);
  bool Append(FlatOperatorId op, Failures failures);
  void Conclude(Failures failures);
  bool Perform(const FlatOperator& op, double* state);
  bool Travel(std::span<const Position> positions, double* state);
  bool Excuse(const Condition& condition, double value);

  const FlatTask* task_;
  Routes* routes_;
  const Penalties* penalties_;
  size_t width_;
  FlatSteps steps_;
  std::vector<double> states_;  // Side by side. Never shrinks.
  std::vector<Mark> marks_;     // Beside the states.
  std::vector<Flaw> flaws_;
  int64_t work_ = 0;

  // For the step at hand, or the conclusion.
  Failures failures_ = Failures::kRefuse;
  double score_ = 0;
  int moves_left_ = 0;
  Steps* spelling_ = nullptr;
};

}  // namespace surefoot::search
