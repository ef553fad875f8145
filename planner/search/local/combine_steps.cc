#include "planner/search/local/combine_steps.h"

#include <cmath>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/base/marks.h"
#include "planner/search/walk.h"

namespace surefoot::search {
namespace {

constexpr int64_t kMostWorkPerStep = 4'000;
// A step's partner is sought among this many that follow it.
constexpr size_t kPartnerHorizon = 256;

// A hash of what the operator adds to each number, such that the hash of two together is the
// sum of theirs. It is 0 for most operators that do anything else.
Word ShiftOf(const Task& task, OperatorId op) {
  if (!task.updates[op].empty()) return 0;
  Word shift = 0;
  for (WriteId id : task.register_writes[op]) {
    const Write& write = task.model->writes[id];
    if (!write.increment) return 0;
    shift += static_cast<Word>(std::llround(*write.increment * 1e6)) * Mix(write.variable + 1);
  }
  return shift;
}

class StepCombiner {
 public:
  StepCombiner(const Task& task, Steps& steps)
      : task_(task), steps_(steps), tried_(task.operator_count()) {
    for (OperatorId op(0); op < task.operator_count(); ++op) {
      shifts_.push_back(ShiftOf(task, op));
      by_shift_.try_emplace(shifts_[op], op);
    }
    by_shift_[0] = kNone;
  }

  // A step that is taken out becomes kNone until the end.
  void Run(const Word* start, Budget& budget) {
    Walk before(task_, start);
    for (size_t first = 0; first < steps_.size() && budget.Continue(kMostWorkPerStep); ++first) {
      work_left_ += kMostWorkPerStep;
      while (steps_[first] != kNone && shifts_[steps_[first]] != 0 && Combine(before, first)) {
      }
      if (steps_[first] != kNone) before.Take(steps_[first]);
    }
    steps_.erase(std::remove(steps_.begin(), steps_.end(), kNone), steps_.end());
  }

 private:
  bool Combine(const Walk& before, size_t first) {
    tried_.Clear();
    const size_t end = std::min(steps_.size(), first + kPartnerHorizon);
    for (size_t second = first + 1; second < end && work_left_ > 0; ++second) {
      const OperatorId partner = steps_[second];
      if (partner == kNone || shifts_[partner] == 0 || !tried_.Add(partner)) continue;
      const auto sum = by_shift_.find(shifts_[steps_[first]] + shifts_[partner]);
      if (sum == by_shift_.end()) continue;
      const std::span<OperatorId> stretch(&steps_[first], second - first + 1);
      if (Replace(before, stretch, sum->second, kNone)) return true;
      if (sum->second != kNone && Replace(before, stretch, kNone, sum->second)) return true;
    }
    return false;
  }

  // Gives the stretch new ends, if it then leads to the same state for less.
  bool Replace(const Walk& before, std::span<OperatorId> stretch, OperatorId front,
               OperatorId back) {
    const auto swap_ends = [&] {
      std::swap(stretch.front(), front);
      std::swap(stretch.back(), back);
    };
    swap_ends();
    Walk trial = before;
    const bool applies = Follow(stretch, trial);
    swap_ends();
    if (!applies) return false;
    Walk original = before;
    Follow(stretch, original);
    if (!trial.Meets(original) || trial.cost() >= original.cost()) return false;
    swap_ends();
    return true;
  }

  bool Follow(std::span<const OperatorId> stretch, Walk& walk) {
    return std::ranges::all_of(stretch, [&](OperatorId op) {
      work_left_ -= 10 + task_.words / 4 + task_.extra_step_work;
      return op == kNone || walk.Take(op);
    });
  }

  const Task& task_;
  Steps& steps_;
  std::vector<Word> shifts_;  // By operator.
  absl::flat_hash_map<Word, OperatorId> by_shift_;
  Marks tried_;
  int64_t work_left_ = 0;
};

}  // namespace

void CombineSteps(const Task& task, const Word* start, Budget& budget, Steps& steps) {
  if (task.has_registers()) StepCombiner(task, steps).Run(start, budget);
}

}  // namespace surefoot::search
