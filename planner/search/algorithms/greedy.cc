#include "planner/search/algorithms/greedy.h"

#include <array>
#include <vector>

#include "planner/search/algorithms/state_pool.h"
#include "planner/search/heuristics/relaxed_plan.h"

namespace surefoot::search {
namespace {

class GreedySearch {
 public:
  GreedySearch(const Task& task, Budget& budget) : task_(task), budget_(budget), relaxed_(task) {
    pool_.Reset(task.words);
  }

  Result Run(const Word* start) {
    Result result;
    pool_.MakeRoom(1, budget_);
    std::copy_n(start, task_.words, pool_.draft());
    for (Node node; true;) {
      if (const auto [id, is_new] = pool_.Add(); is_new) {
        nodes_.push_back(node);
        if (task_.IsGoal(pool_[id])) {
          TraceBack(nodes_, id, result.steps);
          result.outcome = Outcome::kSolved;
          return result;
        }
        Expand(id);
      }
      if (!budget_.Spend(std::exchange(work_, 0) + 30 + 2 * task_.words) ||
          !budget_.Fits(Bytes()) || !pool_.MakeRoom(1, budget_)) {
        return result;
      }
      if (!TakeNext(node)) return {.outcome = Outcome::kImpossible};
      task_.Apply(node.op, pool_[node.parent], pool_.draft());
    }
  }

 private:
  struct Node {
    StateId parent = kNone;
    OperatorId op = kNone;
  };
  struct Entry {
    bool operator<(const Entry& other) const {
      return estimate != other.estimate ? estimate < other.estimate : state < other.state;
    }
    int estimate;
    StateId state;
    size_t next;
    size_t end;
  };
  struct Queue {
    Heap<Entry> entries;
    int64_t turns = 0;
  };

  size_t Bytes() const {
    return pool_.bytes() + nodes_.bytes() + ops_.bytes() + queues_[0].entries.bytes() +
           queues_[1].entries.bytes();
  }

  void Enqueue(Queue& queue, int estimate, StateId id, const std::vector<OperatorId>& ops) {
    if (ops.empty()) return;
    queue.entries.Push({estimate, id, ops_.size(), ops_.size() + ops.size()});
    std::ranges::copy(ops, ops_.Extend(ops.size()));
  }

  void Expand(StateId id) {
    work_ += task_.relaxation_size + 50;
    const int estimate = relaxed_.Evaluate(pool_[id]);
    if (estimate == kUnreached) return;
    budget_.CountExpansion();
    if (estimate < best_) queues_[1].turns -= 1000;
    best_ = std::min(best_, estimate);
    work_ += task_.Applicable(pool_[id], applicable_);
    Enqueue(queues_[0], estimate, id, applicable_);
    Enqueue(queues_[1], estimate, id, relaxed_.helpful());
  }

  bool TakeNext(Node& node) {
    if (queues_[0].entries.empty()) return false;
    Queue& queue = queues_[!queues_[1].entries.empty() && queues_[1].turns <= queues_[0].turns];
    ++queue.turns;
    Entry& entry = queue.entries.top();
    node = {entry.state, ops_[entry.next]};
    if (++entry.next == entry.end) queue.entries.Pop();
    return true;
  }

  const Task& task_;
  Budget& budget_;
  RelaxedPlan relaxed_;
  StatePool pool_;
  BigVector<Node> nodes_;
  BigVector<OperatorId> ops_;
  std::array<Queue, 2> queues_;
  std::vector<OperatorId> applicable_;
  int best_ = kUnreached;
  int64_t work_ = 0;
};

}  // namespace

Result Greedy(const Task& task, const Word* start, Budget& budget) {
  return GreedySearch(task, budget).Run(start);
}

}  // namespace surefoot::search
