#include "planner/search/algorithms/astar.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <vector>

#include "planner/search/algorithms/state_pool.h"
#include "planner/search/algorithms/stubborn_sets.h"

namespace surefoot::search {
namespace {

// A cost as an int that sorts the same way. The last bits are rounded off, so that sums taken
// in different orders still tie; but not where that would confuse whole numbers.
uint64_t RankOf(double cost) {
  const auto bits = std::bit_cast<uint64_t>(cost);
  return cost < 0x1p40 ? (bits + 128) & ~uint64_t{255} : bits;
}

// Infinity marks a dead end, so finite costs must never add up to it.
double Plus(double cost, double more) {
  return more == kInfinity ? more : std::min(cost + more, std::numeric_limits<double>::max());
}

class AStarSearch {
 public:
  AStarSearch(const Task& task, const AStarOptions& options, Budget& budget)
      : task_(task),
        heuristic_(options.heuristic),
        budget_(budget),
        bound_(RankOf(options.bound)),
        weight_(options.weight) {
    pool_.Reset(task.words);
  }
  AStarSearch(const AStarSearch&) = delete;
  AStarSearch& operator=(const AStarSearch&) = delete;
  ~AStarSearch() {
    if (pool_.bytes() > 4096) pool_.Reset(1);
    nodes_.Clear();
    open_.Clear();
    if (heuristic_ != nullptr) heuristic_->Forget();
  }

  void Run(const Word* start, Result& result) {
    pool_.MakeRoom(1, budget_);
    std::copy_n(start, task_.words, pool_.draft());
    pool_.Add();
    nodes_.push_back({});
    Open(0);
    while (!open_.empty()) {
      const Entry entry = open_.Pop();
      const auto id = static_cast<StateId>(entry.order);
      const Node& node = nodes_[id];
      if (node.stage == kClosed) continue;
      if (task_.IsGoal(pool_[id])) {
        Trace(id, result.steps);
        result.outcome = Outcome::kSolved;
        result.optimal = weight_ == 1;
        result.cost = node.cost;
        return;
      }
      if (heuristic_ == nullptr || IsStillFirst(id, entry.rank)) {
        if (!Expand(id, entry.rank)) return;
      }
      if (!budget_.Spend(kWorkPerSuccessor) || !FitsInMemory()) return;
    }
    result.outcome = Outcome::kImpossible;
  }

 private:
  // Pruning costs some setting up, which a short search would not repay.
  static constexpr int kExpansionsBeforePruning = 32;
  static constexpr int kWorkPerSuccessor = 32;
  static constexpr size_t kLeastLandmarkBytes = size_t{10} << 20;
  static constexpr size_t kMostLandmarkBytes = size_t{512} << 20;  // For Node::link to reach.

  enum Stage : uint8_t {
    kOpen,
    kBegun,  // Some of its successors have been made.
    kClosed,
  };

  // Nodes take most of a search's memory.
  struct Node {
    LmCut::Record landmarks() const { return evaluated ? link : kNone; }

    double cost = 0;      // Of the best way here so far.
    double estimate = 0;  // Infinite at a dead end.
    StateId parent = kNone;
    // Once evaluated, its landmarks. Before that the operator from its parent, or kNone.
    int link : 29 = kNone;
    bool evaluated : 1 = false;
    Stage stage : 2 = kOpen;
  };

  // The least total first; then the nearest to the goal; then the oldest.
  struct Entry {
    bool operator<(const Entry& other) const {
      return rank != other.rank ? rank < other.rank : order < other.order;
    }
    uint64_t rank;
    uint64_t order;
  };

  struct Memory {
    StatePool pool;
    BigVector<Node> nodes;
    Heap<Entry> open;
    std::vector<OperatorId> applicable;
  };
  static Memory& ThreadMemory() {
    thread_local Memory memory;
    return memory;
  }

  uint64_t QueueRank(double cost, double estimate) const {
    return RankOf(Plus(Plus(cost, estimate), weight_ > 1 ? (weight_ - 1) * estimate : 0));
  }
  bool IsPastBound(double cost, double estimate) const {
    return RankOf(Plus(cost, estimate)) >= bound_;
  }

  void Enqueue(StateId id, uint64_t rank, double estimate) {
    const uint64_t nearness = std::bit_cast<uint32_t>(static_cast<float>(estimate));
    open_.Push({rank, nearness << 32 | static_cast<uint32_t>(id)});
  }

  void Open(StateId id) {
    Node& node = nodes_[id];
    node.stage = IsPastBound(node.cost, node.estimate) ? kClosed : kOpen;
    if (node.stage == kOpen) Enqueue(id, QueueRank(node.cost, node.estimate), node.estimate);
  }

  // Makes the state the heuristic's current one, unless a better estimate sends it back.
  bool IsStillFirst(StateId id, uint64_t rank) {
    Node& node = nodes_[id];
    const auto falls_back = [&] { return QueueRank(node.cost, node.estimate) > rank; };
    if (!falls_back()) {
      const LmCut::Record inherited =
          node.evaluated || node.link == kNone ? kNone : nodes_[node.parent].landmarks();
      if (node.evaluated) {
        heuristic_->Recall(node.link);
      } else if (heuristic_->Evaluate(pool_[id], inherited, node.link)) {
        node.link = heuristic_->Remember();
        node.evaluated = true;
        node.estimate = std::max(node.estimate, heuristic_->estimate());
      } else {
        node.estimate = kInfinity;
      }
    }
    if (!falls_back()) return true;
    Open(id);
    return false;
  }

  // The first time, it makes only the successors that would come next. The state then waits in
  // the queue in place of the others, most of which are never wanted.
  bool Expand(StateId id, uint64_t rank) {
    const bool resumed = nodes_[id].stage == kBegun;
    const bool whole = resumed || heuristic_ == nullptr;
    if (!resumed) budget_.CountExpansion();
    uint64_t resume_at = UINT64_MAX;
    nodes_[id].stage = kClosed;
    int64_t work = task_.Applicable(pool_[id], applicable_);
    if (++expansions_ == kExpansionsBeforePruning) pruning_.emplace(task_);
    if (pruning_) work += pruning_->Prune(pool_[id], applicable_);
    if (!budget_.Fits(pool_.bytes() + applicable_.size() * task_.words * sizeof(Word)) ||
        !pool_.MakeRoom(std::ssize(applicable_), budget_))
      return false;
    const Word* state = pool_[id];
    const double cost = nodes_[id].cost;
    const double estimate = nodes_[id].estimate;
    for (OperatorId op : applicable_) {
      const double step = task_.Cost(op, state);
      const double guess =
          heuristic_ == nullptr ? 0 : std::max(heuristic_->EstimateAfter(op), estimate - step);
      if (IsPastBound(Plus(cost, step), guess)) continue;
      if (const uint64_t later = QueueRank(Plus(cost, step), guess); !whole && later > rank) {
        resume_at = std::min(resume_at, later);
        continue;
      }
      task_.Apply(op, state, pool_.draft());
      const auto [next, is_new] = pool_.Add();
      if (is_new) nodes_.push_back({.cost = kInfinity});
      Node& node = nodes_[next];
      node.estimate = std::max(node.estimate, guess);
      if (RankOf(Plus(cost, step)) >= RankOf(node.cost)) continue;
      node.cost = Plus(cost, step);
      node.parent = id;
      if (!node.evaluated) node.link = op;
      Open(next);
    }
    if (resume_at != UINT64_MAX) {
      nodes_[id].stage = kBegun;
      Enqueue(id, resume_at, estimate);
    }
    return budget_.Spend(work + std::ssize(applicable_) * (kWorkPerSuccessor + 2 * task_.words));
  }

  void Trace(StateId id, Steps& steps) {
    for (; nodes_[id].parent != kNone; id = nodes_[id].parent) {
      const Node& node = nodes_[id];
      const bool known = !node.evaluated && node.link != kNone;
      steps.push_back(known ? node.link : CheapestStep(pool_[node.parent], pool_[id]));
    }
    std::ranges::reverse(steps);
  }

  OperatorId CheapestStep(const Word* from, const Word* to) {
    PackedState after(task_.words);
    task_.Applicable(from, applicable_);
    return std::ranges::min(applicable_, {}, [&](OperatorId op) {
      task_.Apply(op, from, after.data());
      return std::equal(after.begin(), after.end(), to) ? task_.Cost(op, from) : kInfinity;
    });
  }

  bool FitsInMemory() {
    const size_t bytes = pool_.bytes() + nodes_.bytes() + open_.bytes();
    if (heuristic_ == nullptr) return budget_.Fits(bytes);
    // Landmarks only save time, so they get a share of the memory, and are the first to go.
    const size_t landmarks = heuristic_->bytes();
    if (landmarks > std::clamp(bytes / 2, kLeastLandmarkBytes, kMostLandmarkBytes) ||
        (bytes + landmarks > budget_.memory_bytes() && landmarks > bytes / 8)) {
      heuristic_->Forget();
      for (Node& node : nodes_) {
        if (node.evaluated) node.link = kNone;
        node.evaluated = false;
      }
    }
    return budget_.Fits(bytes + heuristic_->bytes());
  }

  const Task& task_;
  LmCut* heuristic_;
  Budget& budget_;
  const uint64_t bound_;
  const double weight_;
  Memory& memory_ = ThreadMemory();
  StatePool& pool_ = memory_.pool;
  BigVector<Node>& nodes_ = memory_.nodes;
  Heap<Entry>& open_ = memory_.open;
  std::vector<OperatorId>& applicable_ = memory_.applicable;
  int64_t expansions_ = 0;
  std::optional<StubbornSets> pruning_;
};

}  // namespace

Result AStar(const Task& task, const Word* start, const AStarOptions& options, Budget& budget) {
  Result result;
  AStarSearch(task, options, budget).Run(start, result);
  return result;
}

}  // namespace surefoot::search
