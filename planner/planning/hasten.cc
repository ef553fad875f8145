#include "planner/planning/hasten.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace surefoot::search {
namespace {

// The parts of kept goals that a step of the plan may have to restore: of a conjunction, those
// that hold at first, and of a goal that is half done, all.
FormulaList RestorableParts(const Request& request, std::span<const GoalVerdict> goals,
                            const CallSequence& calls) {
  const Model& model = request.model();
  Word assigned = 0;
  for (const CallId call : calls) assigned |= model.footprints[call].assigned;
  const auto may_be_assigned = [&](Var variable) { return (assigned & BitOf(variable)) != 0; };
  FormulaList parts;
  for (const GoalVerdict& one : goals) {
    const bool is_half_done = request.IsHalfDone(one.goal);
    if (!IsKept(one.verdict)) continue;
    if (!is_half_done && !IsConjunction(request.compiled.goals()[one.goal])) continue;
    for (const FormulaId& part : model.goals[one.goal]) {
      if (std::ranges::any_of(model.formulas.variables(part), may_be_assigned) &&
          (is_half_done || model.Holds({&part, 1}, request.values))) {
        parts.push_back(part);
      }
    }
  }
  return parts;
}

void FindRestoring(const Request& request, const FormulaList& parts, const CallSequence& calls,
                   std::vector<Haste>& haste) {
  const Model& model = request.model();
  struct Standing {
    bool holds;
    int undone_by = kNone;
  };
  std::vector<Standing> standings;
  std::vector<std::pair<int, int>> reads;
  for (const FormulaId& part : parts) {
    for (const Var variable : model.formulas.variables(part)) {
      reads.emplace_back(variable, standings.size());
    }
    standings.push_back({model.Holds({&part, 1}, request.values)});
  }
  const auto parts_reading = Lists<int>::Grouped(std::ssize(model.variables), reads);
  Valuation values = request.values;
  for (int step = 0; step < std::ssize(calls); ++step) {
    model.Apply(calls[step], values);
    for (const Var variable : model.assigns[calls[step]]) {
      for (const int part : parts_reading[variable]) {
        Standing& standing = standings[part];
        if (model.Holds({&parts[part], 1}, values) == standing.holds) continue;
        if (!standing.holds) haste.push_back({step, standing.undone_by});
        standing = {!standing.holds, step};
      }
    }
  }
}

class Hastener {
 public:
  Hastener(const Model& model, const CallSequence& calls, std::span<const Haste> haste, Ties ties,
           Budget& budget)
      : model_(model),
        calls_(calls),
        ties_(ties),
        budget_(budget),
        is_placed_(calls.size()),
        uses_(model.variables.size()) {
    std::vector<std::pair<int, int>> due;
    for (const auto& [step, after] : haste) due.emplace_back(after + 1, step);
    due_after_ = Lists<int>::Grouped(std::ssize(calls) + 1, due);
  }

  CallSequence Order(int fixed) && {
    due_.assign(due_after_[0].begin(), due_after_[0].end());
    PlaceUpTo(fixed);
    PlaceUpTo(std::ssize(calls_));
    return std::move(placed_);
  }

 private:
  // The last of the pulls, by number, whose steps read or assign a variable.
  struct Use {
    int touched = 0;
    int assigned = 0;
  };

  // Places all the steps before `end`, and no other.
  void PlaceUpTo(int end) {
    std::deque<int> later;
    for (; first_left_ < end; ++first_left_) {
      for (; !due_.empty(); due_.pop_front()) {
        if (due_.front() < end) {
          Pull(due_.front());
        } else {
          later.push_back(due_.front());
        }
      }
      Place(first_left_);
    }
    due_.insert(due_.begin(), later.begin(), later.end());
  }

  void Place(int step) {
    if (is_placed_[step]) return;
    is_placed_[step] = true;
    placed_.push_back(calls_[step]);
    due_.insert(due_.end(), due_after_[step + 1].begin(), due_after_[step + 1].end());
  }

  template <typename Visit>
  void ForEachRead(CallId call, const Visit& visit) const {
    if (ties_ == Ties::kAll) return model_.ForEachRead(call, visit);
    std::ranges::for_each(model_.reads[call], visit);
  }

  // Places the step now, after the earlier ones that it must follow.
  void Pull(int last) {
    if (is_placed_[last] || !budget_.Continue(last - first_left_)) return;
    ++pull_;
    std::vector<int> pulled;
    for (int step = last; step >= first_left_; --step) {
      if (is_placed_[step]) continue;
      const CallId call = calls_[step];
      bool is_tied = step == last;
      for (const Var variable : model_.assigns[call]) is_tied |= uses_[variable].touched == pull_;
      ForEachRead(call, [&](Var variable) { is_tied |= uses_[variable].assigned == pull_; });
      if (!is_tied) continue;
      pulled.push_back(step);
      for (const Var variable : model_.assigns[call]) uses_[variable] = {pull_, pull_};
      ForEachRead(call, [&](Var variable) { uses_[variable].touched = pull_; });
    }
    std::for_each(pulled.rbegin(), pulled.rend(), [&](int step) { Place(step); });
  }

  const Model& model_;
  const CallSequence& calls_;
  const Ties ties_;
  Budget& budget_;
  Lists<int> due_after_;  // By step, plus one: the steps that are due once it is placed.
  std::deque<int> due_;
  std::vector<bool> is_placed_;
  CallSequence placed_;
  int first_left_ = 0;     // All before it are placed.
  std::vector<Use> uses_;  // By variable.
  int pull_ = 0;
};

}  // namespace

std::vector<Haste> FindHaste(const Request& request, std::span<const GoalVerdict> goals,
                             const CallSequence& calls) {
  std::vector<Haste> haste;
  if (calls.size() < 2) return haste;
  const FormulaList parts = RestorableParts(request, goals, calls);
  if (!parts.empty()) FindRestoring(request, parts, calls, haste);
  const std::vector<Action>& actions = request.state.world().role().actions;
  for (int step = 0; step < std::ssize(calls); ++step) {
    const Action& action = actions[request.model().calls[calls[step]].action];
    if (!action.assumes.empty()) haste.push_back({step, kNone});
  }
  return haste;
}

CallSequence Hasten(const Model& model, const CallSequence& calls, size_t fixed,
                    std::span<const Haste> haste, Ties ties, Budget& budget) {
  return Hastener(model, calls, haste, ties, budget).Order(static_cast<int>(fixed));
}

}  // namespace surefoot::search
