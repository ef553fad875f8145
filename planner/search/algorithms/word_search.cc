#include "planner/search/algorithms/word_search.h"

#include <array>

#include "planner/search/heuristics/range.h"

namespace surefoot::search {
namespace {

using Set = WordTask::Set;
template <typename T>
using PerMember = std::array<T, WordTask::kCapacity>;

// The operators that need none of the `missing` facts.
Set Enabled(const WordTask& task, Set missing) {
  Set blocked = 0;
  for (Fact fact : Members<Fact>(missing & task.all_facts)) blocked |= task.facts[fact].needed_by;
  return task.all_operators & ~blocked;
}

// The same after a step, from those before it. A step changes few facts.
Set EnabledAfter(const WordTask& task, Set enabled, Set before, Set after) {
  Set touched = 0;
  for (Fact fact : Members<Fact>(before ^ after)) touched |= task.facts[fact].needed_by;
  enabled &= ~touched;
  for (OperatorId op : Members<OperatorId>(touched)) {
    enabled |= (task.operators[op].needs & ~after) == 0 ? BitOf(op) : 0;
  }
  return enabled;
}

class WordLandmarks {
 public:
  WordLandmarks(const WordTask& task, Set start) : task_(task), free_(task.free_operators) {
    if (!Explore(start)) return;
    for (OperatorId op : Members<OperatorId>(usable_)) {
      slack_[op] = task.operators[op].cost;
      landmarks_of_[op] = 0;
    }
    Set reached = start;
    while (count_ < WordTask::kCapacity && (task.goal & ~ReachFreely(reached)) != 0) {
      Descend(reached);
    }
  }

  // Operators that may ever apply. None if the goal cannot be reached.
  Set usable() const { return usable_; }
  // Operators whose whole cost has gone into landmarks.
  Set free() const { return free_; }
  int count() const { return count_; }
  Set landmarks_of(OperatorId op) const { return landmarks_of_[op]; }

  // How much using the operator adds to the lower bound, if the `spent` landmarks have been used.
  double Excess(OperatorId op, Set spent) const {
    double excess = slack_[op];
    for (int landmark : Members<int>(landmarks_of_[op] & spent)) excess += values_[landmark];
    return excess;
  }

 private:
  // Finds how many steps away each fact is at least, and whether the goal is among them.
  bool Explore(Set reached) {
    Set usable = 0;
    Set fresh = Enabled(task_, ~reached);
    for (uint8_t depth = 1; fresh != 0; ++depth) {
      usable |= fresh;
      Set added = 0;
      for (OperatorId op : Members<OperatorId>(fresh)) added |= task_.operators[op].sets;
      added &= ~reached;
      reached |= added;
      Set touched = 0;
      for (Fact fact : Members<Fact>(added)) {
        depths_[fact] = depth;
        touched |= task_.facts[fact].needed_by;
      }
      fresh = 0;
      for (OperatorId op : Members<OperatorId>(touched)) {
        if ((task_.operators[op].needs & ~reached) == 0) fresh |= BitOf(op);
      }
    }
    if ((task_.goal & ~reached) == 0) usable_ = usable;
    return usable_ != 0;
  }

  Set ReachFreely(Set& reached) {
    for (Set ready = free_ & usable_ & ~fired_; ready != 0;) {
      const OperatorId op = *Members<OperatorId>(ready);
      ready &= ready - 1;
      if ((task_.operators[op].needs & ~reached) != 0) continue;
      fired_ |= BitOf(op);
      for (Fact fact : Members<Fact>(task_.operators[op].sets & ~reached)) {
        ready |= task_.facts[fact].needed_by & free_;
      }
      reached |= task_.operators[op].sets;
    }
    return reached;
  }

  Fact Deepest(Set facts) const {
    Fact deepest = *Members<Fact>(facts);
    for (Fact fact : Members<Fact>(facts & (facts - 1))) {
      if (depths_[fact] > depths_[deepest]) deepest = fact;
    }
    return deepest;
  }

  // Grows a zone of unreached facts back from the goal. The operators that enter it from outside
  // are a landmark. It ends when a free one enters from what is reached.
  void Descend(Set reached) {
    Set entering = 0;
    Set inside = 0;
    for (Set wanted = task_.goal & ~reached; wanted != 0;) {
      const WordTask::Uses& uses = task_.facts[Deepest(wanted)];
      inside |= uses.needed_by;
      entering = (entering | uses.set_by) & usable_ & ~inside;
      if ((entering & free_) == 0) {
        if (count_ == WordTask::kCapacity) return;
        Charge(entering);
      }
      wanted = task_.operators[*Members<int>(entering & free_)].needs & ~reached;
    }
  }

  void Charge(Set landmark) {
    double value = kInfinity;
    for (OperatorId op : Members<OperatorId>(landmark)) value = std::min(value, slack_[op]);
    for (OperatorId op : Members<OperatorId>(landmark)) {
      slack_[op] -= value;
      landmarks_of_[op] |= BitOf(count_);
      if (slack_[op] == 0) free_ |= BitOf(op);
    }
    values_[count_++] = value;
  }

  const WordTask& task_;
  Set usable_ = 0;
  Set free_;
  Set fired_ = 0;
  int count_ = 0;
  // Each entry is written before it is read; clearing them all would take as long as a search.
  PerMember<uint8_t> depths_;
  PerMember<double> slack_;
  PerMember<Set> landmarks_of_;
  PerMember<double> values_;
};

// A* in layers of equal excess over the lower bound. Within a layer it goes depth first.
class WordSearch {
 public:
  WordSearch(const WordTask& task, Set start) : task_(task), landmarks_(task, start) {
    const Set enabled = Enabled(task, ~start);
    nodes_[0] = {start, 0, enabled, enabled & landmarks_.usable(), 0, 0, kNone, kNone};
  }

  void Run(Result& result) {
    for (int id = 0; count_ < std::ssize(nodes_);) {
      OperatorId op = FreeStep(id);
      if (op == kNone && !FindLeastExcess(id, op)) {
        result.outcome = Outcome::kImpossible;
        return;
      }
      if (!Step(id, op)) continue;
      id = count_ - 1;
      if ((task_.goal & ~nodes_[id].state) != 0) continue;
      TraceBack(nodes_, id, result.steps);
      result.cost = nodes_[id].cost;
      result.outcome = Outcome::kSolved;
      result.optimal = true;
      return;
    }
  }

  int expanded() const { return count_; }
  int work() const { return work_ + 20 * (count_ + landmarks_.count()); }

 private:
  struct Node {
    Set state;
    Set spent;    // Landmarks.
    Set enabled;  // Operators that apply,
    Set untried;  // and those of them that are left.
    double cost;
    double excess;
    int parent;
    OperatorId op;
  };

  // An untried operator that adds no excess, or kNone.
  OperatorId FreeStep(int id) const {
    const Node& node = nodes_[id];
    for (OperatorId op : Members<OperatorId>(node.untried & landmarks_.free())) {
      if ((landmarks_.landmarks_of(op) & node.spent) == 0) return op;
    }
    return kNone;
  }

  // False if every operator has been tried in every state.
  bool FindLeastExcess(int& best_id, OperatorId& best_op) {
    double least = kInfinity;
    for (int id = count_ - 1; id >= 0; --id) {
      const Node& node = nodes_[id];
      if (node.excess >= least) continue;
      for (OperatorId op : Members<OperatorId>(node.untried)) {
        work_ += 2;
        const double excess = node.excess + landmarks_.Excess(op, node.spent);
        if (excess >= least && best_op != kNone) continue;
        least = excess;
        best_id = id;
        best_op = op;
      }
    }
    return best_op != kNone;
  }

  // Adds a node, unless one as good is there already.
  bool Step(int id, OperatorId op) {
    Node& from = nodes_[id];
    from.untried &= ~BitOf(op);
    const WordTask::Operator& step = task_.operators[op];
    const Set state = (from.state & ~step.clears) | step.sets;
    const double cost = from.cost + step.cost;
    work_ += count_;
    for (int other = 0; other < count_; ++other) {
      if (nodes_[other].state == state && nodes_[other].cost <= cost) return false;
    }
    const Set enabled = EnabledAfter(task_, from.enabled, from.state, state);
    nodes_[count_++] = {state,   from.spent | landmarks_.landmarks_of(op),
                        enabled, enabled & landmarks_.usable(),
                        cost,    from.excess + landmarks_.Excess(op, from.spent),
                        id,      op};
    return true;
  }

  const WordTask& task_;
  const WordLandmarks landmarks_;
  std::array<Node, 80> nodes_;
  int count_ = 1;
  int work_ = 0;
};

}  // namespace

void SearchWords(const WordTask& task, Word start, Budget& budget, Result& result) {
  WordSearch search(task, start);
  search.Run(result);
  budget.CountExpansion(search.expanded() - (result.solved() ? 1 : 0));
  budget.Spend(search.work());
}

}  // namespace surefoot::search
