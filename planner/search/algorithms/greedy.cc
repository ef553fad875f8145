#include "planner/search/algorithms/greedy.h"

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "planner/search/algorithms/frontier.h"
#include "planner/search/algorithms/lookahead.h"
#include "planner/search/algorithms/state_pool.h"
#include "planner/search/heuristics/landmark_count.h"

namespace surefoot::search {

// One search from the start. A lean one drops needless steps from its relaxed plans.
class GreedySearch::Pass {
 public:
  Pass(const Task& task, const Word* start, bool lean, Budget& budget)
      : task_(task),
        lean_(lean),
        budget_(budget),
        relaxed_(task),
        landmarks_(task, start, budget),
        lookahead_(task),
        frontier_(task.has_registers()),
        least_with_(task.fact_count() + (task.has_registers() ? kValueBuckets : 0), kUnreached) {
    pool_.Reset(task.words);
    pool_.MakeRoom(1, budget);
    std::copy_n(start, task.words, pool_.draft());
  }

  // Stops, with effort to spare, if it has stalled.
  Result Resume() {
    while (!stalled()) {
      const auto [id, is_new] = pool_.Add();
      if (is_new) nodes_.push_back({arrival_});
      if (is_new && task_.IsGoal(pool_[id])) return Trace(id);
      const bool is_an_advance = is_new && Evaluate(id);
      if (!budget_.Fits(bytes()) || !pool_.MakeRoom(1, budget_)) break;

      std::optional<Arrival> next;
      if (is_an_advance) next = DraftLookahead(id);
      if (!next) next = DraftFromFrontier();
      if (!next) return {.outcome = Outcome::kImpossible};
      arrival_ = *next;

      const int64_t work =
          std::exchange(work_, 0) + kWorkPerState + 2 * task_.words + task_.extra_step_work;
      work_since_advance_ += work;
      if (!budget_.Spend(work)) break;
    }
    return {};
  }

  // Whether being lean may be what has long kept it from getting nearer to the goal.
  bool stalled() const { return dropped_any_ && work_since_advance_ > kPatience; }

  size_t bytes() const {
    return pool_.bytes() + nodes_.bytes() + ops_.bytes() + reached_.bytes() + frontier_.bytes();
  }

 private:
  static constexpr int kValueBuckets = 1 << 13;
  static constexpr int kWorkPerState = 60;
  static constexpr int64_t kPatience = 20'000'000;

  // Some of `ops_`.
  struct Stretch {
    uint32_t first = 0;
    uint32_t end = 0;
  };
  struct Arrival {
    StateId parent = kNone;
    Stretch steps;
  };
  struct Node {
    Arrival arrival;
    int estimate = 0;
    bool listed = false;  // Its applicable operators are listed only once one is wanted.
    std::array<Stretch, Frontier::kKindCount> untried;
  };

  Stretch Store(std::span<const OperatorId> ops) {
    const auto first = static_cast<uint32_t>(ops_.size());
    std::ranges::copy(ops, ops_.Extend(ops.size()));
    return {first, static_cast<uint32_t>(ops_.size())};
  }

  // Returns whether a lookahead from the state is worth its time.
  bool Evaluate(StateId id) {
    Node& node = nodes_[id];
    const StateId parent = node.arrival.parent;
    const size_t words = landmarks_.words();
    Word* const reached = reached_.Extend(words);
    for (size_t word = 0; word < words; ++word) {
      reached[word] = parent == kNone ? 0 : reached_[parent * words + word];
    }
    node.estimate = relaxed_.Evaluate(pool_[id]);
    if (lean_ && node.estimate != kUnreached) dropped_any_ |= relaxed_.DropNeedlessSteps();
    work_ += relaxed_.TakeWork() + 2 * landmarks_.size() + 100;
    if (node.estimate == kUnreached) return false;
    budget_.CountExpansion();
    if (node.estimate < least_estimate_) {
      least_estimate_ = node.estimate;
      work_since_advance_ = 0;
    }
    const int remaining = landmarks_.Advance(pool_[id], reached);
    const int staleness = IsNovel(pool_[id], node.estimate) ? 0 : kUnreached;
    node.untried[Frontier::kHelpful] = Store(relaxed_.helpful());
    FindAlternatives(pool_[id]);
    node.untried[Frontier::kAlternative] = Store(applicable_);
    frontier_.Add(id, {node.estimate, remaining, staleness + node.estimate}, !applicable_.empty());
    return parent == kNone || node.estimate < nodes_[parent].estimate;
  }

  // A gap between two numbers can be closed from either side, but a relaxed plan picks one.
  void FindAlternatives(const Word* state) {
    applicable_.clear();
    if (!task_.has_registers()) return;
    for (const RelaxedPlan::Step& step : relaxed_.plan()) {
      if (step.depth > 0 || !task_.IsTest(step.purpose)) continue;
      work_ += 4 * std::ssize(task_.achievers[step.purpose]);
      for (const auto& [rule, amount] : task_.achievers[step.purpose]) {
        if (rule != step.rule && task_.IsOperatorsOwn(rule) && task_.Satisfies(state, rule)) {
          applicable_.push_back(task_.owners[rule]);
        }
      }
    }
  }

  // Whether some fact or value of the state just evaluated has never yet been this near the goal.
  bool IsNovel(const Word* state, int estimate) {
    bool novel = false;
    const auto note = [&](int& least) {
      novel |= estimate < least;
      least = std::min(least, estimate);
    };
    for (Fact fact : relaxed_.holding()) note(least_with_[fact]);
    for (Var variable : task_.register_variables) {
      const Word value = Mix(state[task_.registers[variable].word]);
      note(least_with_[task_.fact_count() + Mix(value + variable) % kValueBuckets]);
    }
    return novel;
  }

  // Each of these two writes the next state to try in the pool's draft, if it has one.
  std::optional<Arrival> DraftLookahead(StateId id) {
    lookahead_.Follow(pool_[id], relaxed_.plan());
    work_ += lookahead_.TakeWork();
    if (lookahead_.steps().size() < 2) return std::nullopt;
    std::copy_n(lookahead_.end(), task_.words, pool_.draft());
    return Arrival{id, Store(lookahead_.steps())};
  }

  std::optional<Arrival> DraftFromFrontier() {
    std::optional<Arrival> arrival;
    frontier_.Next([&](StateId id, Frontier::Kind kind) {
      Node& node = nodes_[id];
      if (kind == Frontier::kAny && !std::exchange(node.listed, true)) {
        work_ += task_.Applicable(pool_[id], applicable_);
        node.untried[kind] = Store(applicable_);
      }
      Stretch& untried = node.untried[kind];
      if (untried.first == untried.end) return false;
      arrival = {id, {untried.first, untried.first + 1}};
      task_.Apply(ops_[untried.first++], pool_[id], pool_.draft());
      return true;
    });
    return arrival;
  }

  Result Trace(StateId id) const {
    Result result = {.outcome = Outcome::kSolved};
    for (; id != kNone; id = nodes_[id].arrival.parent) {
      const Stretch steps = nodes_[id].arrival.steps;
      for (uint32_t step = steps.end; step > steps.first;) result.steps.push_back(ops_[--step]);
    }
    std::ranges::reverse(result.steps);
    return result;
  }

  const Task& task_;
  const bool lean_;
  Budget& budget_;
  RelaxedPlan relaxed_;
  LandmarkCount landmarks_;
  Lookahead lookahead_;
  Frontier frontier_;
  StatePool pool_;
  BigVector<Node> nodes_;
  BigVector<Word> reached_;  // For each state, the landmarks on the way to it.
  BigVector<OperatorId> ops_;
  // By fact, and then by the hash of a value: the least estimate of a state that has it.
  std::vector<int> least_with_;
  std::vector<OperatorId> applicable_;
  int64_t work_ = 0;
  bool dropped_any_ = false;
  int least_estimate_ = kUnreached;
  int64_t work_since_advance_ = 0;
  Arrival arrival_;  // At the state in the pool's draft.
};

GreedySearch::GreedySearch(const Task& task, const Word* start, Budget& budget)
    : task_(task),
      start_(start),
      budget_(budget),
      pass_(std::make_unique<Pass>(task, start, /*lean=*/true, budget)) {}

GreedySearch::~GreedySearch() = default;

// Lean relaxed plans wander less, but sometimes lack the step that was right after all.
Result GreedySearch::Resume() {
  Result result = pass_->Resume();
  if (result.decided() || !pass_->stalled() || budget_.interrupted()) return result;
  pass_.reset();
  pass_ = std::make_unique<Pass>(task_, start_, /*lean=*/false, budget_);
  return pass_->Resume();
}

size_t GreedySearch::bytes() const { return pass_->bytes(); }

}  // namespace surefoot::search
