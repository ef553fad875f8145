#include "planner/search/local/beam.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

namespace surefoot::search {
namespace {

// This share of a layer's room goes to the best states, novel or not.
constexpr double kEliteShare = 0.25;
constexpr int kMostRepetitions = 8;
// It ends after this many layers with no higher potential, and more if it is wide.
constexpr int kPatience = 60;
constexpr int kCellBits = 12;

constexpr int64_t kWorkPerLayer = 100;
constexpr int64_t kWorkPerCandidate = 30;

// The number's whole part, or near enough if it is too large for that.
int64_t Whole(double number) {
  return std::abs(number) < 1e18 ? static_cast<int64_t>(number) : INT64_MAX / 2;
}

}  // namespace

Beam::Beam(const FlatTask& task, const MeansTable& means, Prices& prices, const Shape& shape)
    : task_(task),
      prices_(prices),
      shape_(shape),
      potential_(task, means, shape.temper),
      strict_(task, means, prices),
      draft_(task, prices.routes(), strict_),
      changed_by_travel_(task.width()),
      first_potential_(potential_.Of(task.start.data())) {
  for (FlatOperatorId id(0); id < task.operator_count(); ++id) {
    const FlatOperator& op = task.operators[id];
    if (!op.is_plain_move()) operators_.push_back(id);
    if (!op.is_move()) continue;
    op.ForEachAssigned([&](Quantity variable) { changed_by_travel_[variable] = true; });
  }
  for (Quantity variable(0); variable < task.width(); ++variable) {
    cells_per_unit_.push_back(task.IsDiscrete(variable) ? 1 : 1 / means.StepOf(variable));
  }
  layers_[0] = {{{.potential = first_potential_}}, task.start};
  work_ += 4 * (task.operator_count() + task.width());
}

bool Beam::Resume(Budget& budget) {
  while (!layer_.candidates.empty() || OpenNextLayer()) {
    if (!layer_.candidates.empty()) {
      Expand(layer_.candidates.back());
      layer_.candidates.pop_back();
      budget.CountExpansion();
    }
    const int64_t work =
        std::exchange(work_, 0) + draft_.TakeWork() + potential_.TakeWork() + prices_.TakeWork();
    if (!budget.Spend(work)) return false;
    if (!budget.Fits(bytes())) return true;
  }
  return true;
}

size_t Beam::bytes() const {
  return 2 * (layer_bytes_ + layer_.states.size() * sizeof(double) + nodes_.size() * sizeof(Node)) +
         least_costs_.capacity() * (sizeof(Word) + sizeof(double));
}

std::optional<FlatSteps> Beam::plan() const {
  if (!goal_) return std::nullopt;
  FlatSteps steps;
  for (Node node = *goal_; node.parent != kNone; node = nodes_[node.parent]) {
    steps.insert(steps.end(), node.repetitions, node.op);
  }
  std::ranges::reverse(steps);
  return steps;
}

// False if the search has ended.
bool Beam::OpenNextLayer() {
  if (layers_.empty() || ++layer_count_ > last_advance_ + kPatience + shape_.width / 2)
    return false;
  auto next = layers_.extract(layers_.begin());
  layer_index_ = next.key();
  layer_ = std::move(next.mapped());
  layer_bytes_ -= std::min(layer_bytes_, layer_.candidates.size() * sizeof(Candidate) +
                                             layer_.states.size() * sizeof(double));
  // Costs differ within a layer, so each state is charged for its own at the going rate.
  std::ranges::stable_sort(layer_.candidates, std::greater(), [&](const Candidate& candidate) {
    return candidate.potential - potential_per_cost_ * candidate.cost;
  });
  const Candidate& leader = layer_.candidates.front();
  if (leader.cost > 0) {
    potential_per_cost_ = std::max(0.0, (leader.potential - first_potential_) / leader.cost);
  }
  if (leader.potential > highest_potential_) {
    highest_potential_ = leader.potential;
    last_advance_ = layer_count_;
  }
  Select();
  return true;
}

// Drops the sorted layer's candidates that are not to be expanded, and puts the best last.
void Beam::Select() {
  work_ += kWorkPerLayer;
  cell_taken_.assign(size_t{1} << kCellBits, false);
  std::vector<Candidate> kept;
  for (const Candidate& candidate : layer_.candidates) {
    if (std::ssize(kept) == shape_.width) break;
    const double* state = layer_.states.data() + candidate.state;
    const bool is_elite = static_cast<double>(kept.size()) < kEliteShare * shape_.width;
    if (candidate.cost >= shape_.bound || (!is_elite && !IsNovel(state))) continue;
    if (!IsCheapestVisit(state, candidate.cost)) continue;
    for (Quantity variable(0); variable < task_.width(); ++variable) {
      cell_taken_[CellOf(state, variable)] = true;
    }
    kept.push_back(candidate);
  }
  layer_.candidates.assign(kept.rbegin(), kept.rend());
}

// A hash of the variable and its value. Amounts that are less than a step apart mostly share one.
size_t Beam::CellOf(const double* state, Quantity variable) const {
  const auto value = static_cast<Word>(Whole(state[variable] * cells_per_unit_[variable]));
  return (value * 1021 + static_cast<Word>(variable)) * kHashMultiplier >> (64 - kCellBits);
}

bool Beam::IsNovel(const double* state) {
  work_ += task_.width();
  for (Quantity variable(0); variable < task_.width(); ++variable) {
    if (!cell_taken_[CellOf(state, variable)]) return true;
  }
  return false;
}

// Notes the visit too. Two states with one hash only cost a chance.
bool Beam::IsCheapestVisit(const double* state, double cost) {
  work_ += 10 + 2 * task_.width();
  Word hash = 0;
  for (const double value : std::span(state, task_.width())) {
    hash = Mix(hash ^ std::bit_cast<Word>(value)) + 1;
  }
  const auto [least, is_first] = least_costs_.try_emplace(hash, cost);
  if (!is_first && least->second <= cost) return false;
  least->second = cost;
  return true;
}

void Beam::Expand(const Candidate& parent) {
  const NodeId id(nodes_.size());
  nodes_.push_back(parent.node);
  const double* state = layer_.states.data() + parent.state;
  draft_.Restart(state);
  work_ += 2 * std::ssize(operators_);
  for (FlatOperatorId op : operators_) {
    if (MayApply(task_.operators[op], state)) Generate(parent, {id, op});
  }
}

// A quick test, which saves the travel to most operators.
bool Beam::MayApply(const FlatOperator& op, const double* state) const {
  if (op.is_move() && state[op.positions[0].variable] != op.positions[0].place) return false;
  return std::ranges::all_of(op.conditions, [&](const Condition& condition) {
    return !task_.quantities.IsVariable(condition.quantity) ||
           changed_by_travel_[condition.quantity] || condition.Admits(state[condition.quantity]);
  });
}

// Takes the node's operator once, and again for as long as that raises the potential.
void Beam::Generate(const Candidate& parent, Node node) {
  draft_.Truncate(0);
  double last_potential = -HUGE_VAL;
  while (++node.repetitions <= kMostRepetitions && draft_.Take(node.op)) {
    const double cost = parent.cost + draft_.ScoreSoFar();
    if (!(cost < shape_.bound)) return;
    if (MayApply(task_.goal, draft_.state())) {
      draft_.Conclude();
      if (draft_.IsPlan() && parent.cost + draft_.score() < shape_.bound) {
        shape_.bound = parent.cost + draft_.score();
        goal_ = node;
        return;
      }
    }
    const double potential = potential_.Of(draft_.state());
    if (!(potential > last_potential)) return;
    last_potential = potential;
    Layer& layer = layers_[std::max(layer_index_ + 1, Whole(cost / shape_.layer_cost))];
    layer.candidates.push_back({node, cost, potential, layer.states.size()});
    layer.states.insert(layer.states.end(), draft_.state(), draft_.state() + task_.width());
    layer_bytes_ += sizeof(Candidate) + task_.width() * sizeof(double);
    work_ += kWorkPerCandidate + task_.width() / 4;
  }
}

}  // namespace surefoot::search
