#include "planner/search/algorithms/astar.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace surefoot::search {
namespace {

// Pruning costs some setting up, which a short search would not repay.
constexpr int kExpansionsBeforePruning = 32;
constexpr int kWorkPerSuccessor = 32;
constexpr size_t kLeastLandmarkBytes = size_t{10} << 20;
constexpr size_t kMostLandmarkBytes = size_t{512} << 20;  // For Node::link to reach.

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

uint64_t RankOf(double cost, double estimate) { return RankOf(Plus(cost, estimate)); }

}  // namespace

std::unique_ptr<AStar::Memory>& AStar::SpareMemory() {
  thread_local std::unique_ptr<Memory> spare;
  return spare;
}

AStar::AStar(const Task& task, const Word* start, std::unique_ptr<LmCut> heuristic, Budget& budget)
    : task_(task),
      heuristic_(std::move(heuristic)),
      budget_(budget),
      memory_(SpareMemory() ? std::move(SpareMemory()) : std::make_unique<Memory>()) {
  pool_.Reset(task.words);
  pool_.MakeRoom(1, budget);
  std::copy_n(start, task.words, pool_.draft());
  nodes_.push_back({});
  Enqueue(pool_.Add().first, RankOf(0), 0);
}

AStar::~AStar() {
  if (pool_.bytes() > 4096) pool_.Reset(1);
  nodes_.Clear();
  open_.Clear();
  SpareMemory() = std::move(memory_);
}

size_t AStar::bytes() const {
  return pool_.bytes() + nodes_.bytes() + open_.bytes() + (heuristic_ ? heuristic_->bytes() : 0);
}

Result AStar::Resume(double bound) {
  bound_ = RankOf(bound);
  while (!open_.empty() && open_.top().rank < bound_) {
    const Entry entry = open_.Pop();
    const StateId id(static_cast<uint32_t>(entry.order));
    const Node& node = nodes_[id];
    if (node.stage == kClosed) continue;
    if (task_.IsGoal(pool_[id])) return Trace(id);
    lower_bound_ = std::max(lower_bound_, std::bit_cast<double>(entry.rank));

    // A better estimate may send the state back into the queue.
    const auto is_still_first = [&] { return RankOf(node.cost, node.estimate) <= entry.rank; };
    if (heuristic_ != nullptr && is_still_first()) Evaluate(id);
    if (!is_still_first()) {
      Open(id);
    } else if (!Expand(id, entry.rank)) {
      return {};
    }
    if (!FitsInMemory() || !budget_.Spend(kWorkPerSuccessor)) return {};
  }
  return {.outcome = Outcome::kImpossible};
}

void AStar::Enqueue(StateId id, uint64_t rank, double estimate) {
  const uint64_t nearness = std::bit_cast<uint32_t>(static_cast<float>(estimate));
  open_.Push({rank, nearness << 32 | static_cast<uint32_t>(id)});
}

void AStar::Open(StateId id) {
  Node& node = nodes_[id];
  const uint64_t rank = RankOf(node.cost, node.estimate);
  node.stage = rank < bound_ ? kOpen : kClosed;
  if (node.stage == kOpen) Enqueue(id, rank, node.estimate);
}

// Also makes the state the heuristic's current one.
void AStar::Evaluate(StateId id) {
  Node& node = nodes_[id];
  if (node.evaluated) return heuristic_->Recall(node.link);
  const LmCut::Record inherited = node.step() == kNone ? kNone : nodes_[node.parent].landmarks();
  if (!heuristic_->Evaluate(pool_[id], inherited, node.step())) {
    node.estimate = kInfinity;
    return;
  }
  node.link = heuristic_->Remember();
  node.evaluated = true;
  node.estimate = std::max(node.estimate, heuristic_->estimate());
}

// The first time, it makes only the successors that would come next. The state then waits in
// the queue in place of the others, most of which are never wanted. False if there is no room.
bool AStar::Expand(StateId id, uint64_t rank) {
  const bool resumed = nodes_[id].stage == kBegun;
  const bool whole = resumed || heuristic_ == nullptr;
  if (!resumed) budget_.CountExpansion();
  std::optional<uint64_t> resume_at;
  nodes_[id].stage = kClosed;
  int64_t work = task_.Applicable(pool_[id], applicable_);
  if (++expansions_ == kExpansionsBeforePruning && !task_.has_axioms()) pruning_.emplace(task_);
  if (pruning_) work += pruning_->Prune(pool_[id], applicable_);
  if (!budget_.Fits(pool_.bytes() + applicable_.size() * task_.words * sizeof(Word)) ||
      !pool_.MakeRoom(std::ssize(applicable_), budget_)) {
    return false;
  }
  const Word* state = pool_[id];
  const double cost = nodes_[id].cost;
  const double estimate = nodes_[id].estimate;
  for (OperatorId op : applicable_) {
    const double step = task_.Cost(op, state);
    const double cost_after = Plus(cost, step);
    const double guess =
        heuristic_ == nullptr ? 0 : std::max(heuristic_->EstimateAfter(op), estimate - step);
    const uint64_t rank_after = RankOf(cost_after, guess);
    if (rank_after >= bound_) continue;
    if (!whole && rank_after > rank) {
      resume_at = std::min(resume_at.value_or(rank_after), rank_after);
      continue;
    }
    task_.Apply(op, state, pool_.draft());
    work += task_.extra_step_work;
    const auto [next, is_new] = pool_.Add();
    if (is_new) nodes_.push_back({.cost = kInfinity});
    Node& node = nodes_[next];
    node.estimate = std::max(node.estimate, guess);
    if (RankOf(cost_after) >= RankOf(node.cost)) continue;
    node.cost = cost_after;
    node.parent = id;
    if (!node.evaluated) node.link = op;
    Open(next);
  }
  if (resume_at) {
    nodes_[id].stage = kBegun;
    Enqueue(id, *resume_at, estimate);
  }
  budget_.Spend(work + std::ssize(applicable_) * (kWorkPerSuccessor + 2 * task_.words));
  return true;
}

Result AStar::Trace(StateId id) {
  Result result = {.outcome = Outcome::kSolved, .optimal = true, .cost = nodes_[id].cost};
  for (; nodes_[id].parent != kNone; id = nodes_[id].parent) {
    const Node& node = nodes_[id];
    result.steps.push_back(node.step() != kNone ? node.step()
                                                : CheapestStep(pool_[node.parent], pool_[id]));
  }
  std::ranges::reverse(result.steps);
  return result;
}

OperatorId AStar::CheapestStep(const Word* from, const Word* to) {
  PackedState after(task_.words);
  task_.Applicable(from, applicable_);
  return std::ranges::min(applicable_, {}, [&](OperatorId op) {
    task_.Apply(op, from, after.data());
    return std::equal(after.begin(), after.end(), to) ? task_.Cost(op, from) : kInfinity;
  });
}

// Landmarks only save time, so they get a share of the memory, and are the first to go.
bool AStar::FitsInMemory() {
  const size_t landmarks = heuristic_ ? heuristic_->bytes() : 0;
  const size_t states = bytes() - landmarks;
  const bool past_share =
      landmarks > std::clamp(states / 2, kLeastLandmarkBytes, kMostLandmarkBytes);
  const bool in_the_way = states + landmarks > budget_.memory_bytes() && landmarks > states / 8;
  if (past_share || in_the_way) {
    heuristic_->Forget();
    for (Node& node : nodes_) {
      if (node.evaluated) node.link = kNone;
      node.evaluated = false;
    }
  }
  return budget_.Fits(bytes());
}

}  // namespace surefoot::search
