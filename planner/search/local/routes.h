// Cheapest paths between the places of each mover.

#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/compile/flat/flat_task.h"

namespace surefoot::search {

struct Route {
  double length = HUGE_VAL;  // Infinite if there is no way.
  FlatOperatorId first_move;
  // None of its moves has another condition or effect, so it can be taken in one go, for `cost`.
  bool plain = true;
  double cost = 0;
};

class Routes {
 public:
  using Weigh = absl::FunctionRef<double(FlatOperatorId)>;

  // `lengths` has one for each operator. The task must outlive this.
  Routes(const FlatTask& task, std::vector<double> lengths);

  // The usual route, which takes no notice of what may block it. Those to one place are found
  // together, when the first is wanted.
  const Route& Usual(double from, const Position& to) {
    Network& network = networks_[task_.variables[to.variable].mover];
    const int end = network.IndexOf(to.place);
    const int start = network.IndexOf(from);
    if (start == kNone || end == kNone) return no_route_;
    if (network.usual[end].empty()) FindUsual(network, end);
    return network.usual[end][start];
  }

  // The shortest route where `weigh` gives the length of each move. Requires places of the mover.
  Route Shortest(double from, const Position& to, Weigh weigh);

  std::span<const FlatOperatorId> MovesFrom(const Position& position) const {
    const Network& network = networks_[task_.variables[position.variable].mover];
    return network.departures[network.IndexOf(position.place)];
  }

  double LengthOf(FlatOperatorId move) const { return lengths_[move]; }
  size_t bytes() const { return bytes_; }
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  struct Network {
    // kNone for a value that is no place.
    int IndexOf(double place) const {
      const double offset = place - places.front();
      if (offset >= 0 && offset < static_cast<double>(near_indices.size())) {
        const int index = near_indices[static_cast<size_t>(offset)];
        return index != kNone && places[index] == place ? index : kNone;
      }
      const auto found = std::ranges::lower_bound(places, place);
      if (found == places.end() || *found != place) return kNone;
      return static_cast<int>(found - places.begin());
    }

    std::span<const double> places;
    std::vector<int>
        near_indices;  // A short cut for the lowest: by how far above the first each is.
    Lists<FlatOperatorId> departures;
    Lists<FlatOperatorId> arrivals;
    std::vector<std::vector<Route>> usual;  // By end, and then by start.
  };

  void FindUsual(Network& network, int end);
  std::vector<Route> RoutesTo(const Network& network, int end, Weigh weigh);

  const FlatTask& task_;
  const std::vector<double> lengths_;
  const Route no_route_;
  std::vector<Network> networks_;  // By mover.
  size_t bytes_ = 0;
  int64_t work_ = 0;
};

}  // namespace surefoot::search
