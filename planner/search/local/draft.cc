#include "planner/search/local/draft.h"

#include <algorithm>
#include <cstring>

#include "planner/base/assert.h"

namespace surefoot::search {
namespace {

constexpr int64_t kWorkPerStep = 4;
constexpr size_t kValuesPerWork = 16;  // In copying a state.
// Of all its states together. A longer plan is left to the other searches.
constexpr size_t kMostValues = size_t{1} << 20;
// In the travel to one step. Moves that undo each other could otherwise go on for ever.
constexpr int kMostMoves = 5'000;

}  // namespace

Draft::Draft(const FlatTask& task, Routes& routes, const Penalties& penalties)
    : task_(&task),
      routes_(&routes),
      penalties_(&penalties),
      width_(std::max(task.width(), 1)),
      states_(task.start),
      marks_(1) {
  states_.resize(width_);
}

void Draft::Truncate(int count) {
  SUREFOOT_ASSERT(count <= size());
  steps_.resize(count);
  flaws_.resize(marks_[count].flaws);
}

void Draft::Restart(const double* state) {
  Truncate(0);
  std::copy_n(state, task_->width(), states_.begin());
}

double Draft::DetourFor(const FlatOperator& op, int count) const {
  const double* before = StateAfter(count);
  const double* after = StateAfter(count + 1);
  double detour = 0;
  for (const Position& position : op.positions) {
    const double here = before[position.variable];
    if (here == position.place) continue;
    const Position onward = {position.variable, after[position.variable]};
    detour += routes_->Usual(here, position).length +
              routes_->Usual(position.place, onward).length - routes_->Usual(here, onward).length;
  }
  return detour;
}

void Draft::Rewrite(const FlatSteps& steps) {
  const int agreed = static_cast<int>(std::ranges::mismatch(steps, steps_).in1 - steps.begin());
  Truncate(agreed);
  for (FlatOperatorId op : std::span(steps).subspan(agreed)) Take(op);
  Conclude();
}

void Draft::CopyPrefix(const Draft& other, int count) {
  const int agreed =
      static_cast<int>(std::ranges::mismatch(steps_, other.steps_).in1 - steps_.begin());
  if (count <= agreed) return Truncate(count);
  if (marks_.size() < other.marks_.size()) {
    marks_.resize(other.marks_.size());
    states_.resize(other.states_.size());
  }
  std::copy(other.StateAfter(agreed + 1), other.StateAfter(count) + width_,
            &states_[(agreed + 1) * width_]);
  std::copy_n(&other.marks_[agreed], count + 1 - agreed, &marks_[agreed]);
  steps_.assign(other.steps_.begin(), other.steps_.begin() + count);
  flaws_.assign(other.flaws_.begin(), other.flaws_.begin() + marks_[count].flaws);
  work_ += static_cast<int64_t>((count - agreed) * width_ / kValuesPerWork);
}

// Returns a copy of the last state, in the place of the next.
inline double* Draft::BeginStep(Failures failures) {
  const size_t last = steps_.size();
  if (marks_.size() < last + 2) {
    marks_.resize(2 * last + 16);
    states_.resize(marks_.size() * width_);
  }
  flaws_.resize(marks_[last].flaws);
  failures_ = failures;
  moves_left_ = kMostMoves;
  score_ = marks_[last].score;
  work_ += static_cast<int64_t>(width_ / kValuesPerWork);
  double* const next = &states_[(last + 1) * width_];
  std::memcpy(next, next - width_, width_ * sizeof(double));
  return next;
}

inline bool Draft::Perform(const FlatOperator& op, double* state) {
  work_ += kWorkPerStep + op.work;
  for (const Position& position : op.positions) {
    if (state[position.variable] != position.place && !Travel(op.positions, state)) return false;
  }
  for (const Condition& condition : op.conditions) {
    const double value = task_->quantities.Value(condition.quantity, state);
    if (!condition.Admits(value) && !Excuse(condition, value)) return false;
  }
  score_ += task_->Cost(op, state);
  task_->Apply(op, state);
  if (spelling_ != nullptr) spelling_->push_back(op.source);
  return true;
}

bool Draft::Append(FlatOperatorId op, Failures failures) {
  if (steps_.size() * (width_ + sizeof(Mark) / sizeof(double)) > kMostValues) return false;
  if (!Perform(task_->operators[op], BeginStep(failures))) {
    flaws_.resize(marks_[size()].flaws);
    return false;
  }
  steps_.push_back(op);
  marks_[size()] = {score_, static_cast<int>(flaws_.size())};
  return true;
}

bool Draft::Force(FlatOperatorId op) {
  if (op != kNone) return Append(op, Failures::kList);
  Conclude(Failures::kList);
  return true;
}

bool Draft::Travel(std::span<const Position> positions, double* state) {
  for (const Position& position : positions) {
    double& place = state[position.variable];
    while (place != position.place) {
      const Route& route = routes_->Usual(place, position);
      work_ += kWorkPerStep;
      if (route.first_move == kNone || --moves_left_ < 0) return false;
      if (route.plain && spelling_ == nullptr) {
        score_ += route.cost;
        place = position.place;
      } else if (!Perform(task_->operators[route.first_move], state)) {
        return false;
      }
    }
  }
  // One mover's moves may shift another.
  return positions.size() == 1 || std::ranges::all_of(positions, [&](const Position& position) {
           return state[position.variable] == position.place;
         });
}

bool Draft::Excuse(const Condition& condition, double value) {
  const bool tolerated = penalties_->Tolerates(condition.quantity);
  if (!tolerated && failures_ == Failures::kRefuse) return false;
  flaws_.push_back({&condition, value, size()});
  if (tolerated) score_ += penalties_->Of(flaws_.back());
  work_ += kWorkPerStep;
  return true;
}

void Draft::Conclude(Failures failures) {
  double* const state = BeginStep(failures);
  const FlatOperator& goal = task_->goal;
  work_ += kWorkPerStep + goal.work;
  for (const Position& position : goal.positions) Travel({&position, 1}, state);
  for (const Condition& condition : goal.conditions) {
    const double value = task_->quantities.Value(condition.quantity, state);
    if (condition.Admits(value)) continue;
    flaws_.push_back({&condition, value, size(), true});
    score_ += penalties_->Of(flaws_.back());
  }
}

Steps Draft::SpellOut() {
  Steps spelt;
  const FlatSteps steps = steps_;
  spelling_ = &spelt;
  Truncate(0);
  for (FlatOperatorId op : steps) Take(op);
  Conclude();
  spelling_ = nullptr;
  return spelt;
}

}  // namespace surefoot::search
