// Beam search, forward from the start, with travel left implicit.
//
// States are put in layers by their cost, and each layer keeps those of the highest potential. Most
// of its room goes to states that have some value that no better one of the layer has, so that an
// investment can survive until it pays. It does well where means-ends analysis does badly: in
// economies, and where every choice uses up something scarce.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/base/bits.h"
#include "planner/base/budget.h"
#include "planner/search/local/draft.h"
#include "planner/search/local/potential.h"

namespace surefoot::search {

class Beam {
 public:
  struct Shape {
    int width = 1;            // The most states that a layer keeps.
    double layer_cost = 1;    // The range of costs in one layer.
    double bound = HUGE_VAL;  // It looks only for plans that cost less.
    Potential::Temper temper;
  };

  // The task, the table and the prices must outlive this.
  Beam(const FlatTask& task, const MeansTable& means, Prices& prices, const Shape& shape);

  // Goes on until it has ended, or the budget has. Returns whether it has ended.
  bool Resume(Budget& budget);
  // The cheapest plan so far.
  std::optional<FlatSteps> plan() const;
  size_t bytes() const;

 private:
  using NodeId = Id<struct BeamNodeTag>;
  // A way to a state: the operator, taken a number of times from the parent's state.
  struct Node {
    NodeId parent;
    FlatOperatorId op;
    int repetitions = 0;
  };
  struct Candidate {
    Node node;
    double cost = 0;
    double potential = 0;
    size_t state = 0;  // Where it starts among its layer's.
  };
  struct Layer {
    std::vector<Candidate> candidates;
    std::vector<double> states;
  };

  bool OpenNextLayer();
  void Select();
  size_t CellOf(const double* state, Quantity variable) const;
  bool IsNovel(const double* state);
  bool IsCheapestVisit(const double* state, double cost);
  void Expand(const Candidate& parent);
  bool MayApply(const FlatOperator& op, const double* state) const;
  void Generate(const Candidate& parent, Node node);

  const FlatTask& task_;
  Prices& prices_;
  Shape shape_;  // The bound falls with each plan.
  Potential potential_;
  const Penalties strict_;
  Draft draft_;
  FlatSteps operators_;                  // Those that are worth a step of their own.
  std::vector<bool> changed_by_travel_;  // By variable.
  std::vector<double> cells_per_unit_;   // By variable.

  std::map<int64_t, Layer> layers_;  // Those to come.
  size_t layer_bytes_ = 0;
  int64_t layer_index_ = -1;
  Layer layer_;                   // Its candidates are those that are still to be expanded.
  std::vector<bool> cell_taken_;  // By a state of the layer.
  std::vector<Node> nodes_;
  absl::flat_hash_map<Word, double> least_costs_;  // By the hash of a state.
  std::optional<Node> goal_;

  double first_potential_ = 0;
  double potential_per_cost_ = 0;  // What the leading state has earned so far.
  double highest_potential_ = -HUGE_VAL;
  int layer_count_ = 0;
  int last_advance_ = 0;
  int64_t work_ = 0;
};

}  // namespace surefoot::search
