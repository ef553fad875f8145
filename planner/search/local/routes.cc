#include "planner/search/local/routes.h"

#include <functional>
#include <queue>
#include <utility>

namespace surefoot::search {
namespace {

constexpr int64_t kWorkPerMove = 4;
constexpr int64_t kWorkPerPlace = 15;

}  // namespace

Routes::Routes(const FlatTask& task, std::vector<double> lengths)
    : task_(task), lengths_(std::move(lengths)), networks_(task.movers.size()) {
  for (MoverId mover(0); mover < std::ssize(networks_); ++mover) {
    const std::vector<double>& places = task.movers[mover].places;
    Network& network = networks_[mover];
    network.places = places;
    network.near_indices.assign(4 * places.size() + 64, kNone);
    for (int index = 0; index < std::ssize(places); ++index) {
      const double offset = places[index] - places.front();
      if (offset >= static_cast<double>(network.near_indices.size())) break;
      network.near_indices[static_cast<size_t>(offset)] = index;
    }
    network.usual.resize(places.size());
  }
  using Filing = std::vector<std::pair<int, FlatOperatorId>>;
  std::vector<Filing> departures(networks_.size());
  std::vector<Filing> arrivals(networks_.size());
  for (FlatOperatorId id(0); id < task.operator_count(); ++id) {
    const FlatOperator& op = task.operators[id];
    if (!op.is_move()) continue;
    departures[op.moves].emplace_back(networks_[op.moves].IndexOf(op.positions[0].place), id);
    arrivals[op.moves].emplace_back(networks_[op.moves].IndexOf(op.destination), id);
  }
  for (MoverId mover(0); mover < std::ssize(networks_); ++mover) {
    const int places = std::ssize(task.movers[mover].places);
    networks_[mover].departures = Lists<FlatOperatorId>::Grouped(places, departures[mover]);
    networks_[mover].arrivals = Lists<FlatOperatorId>::Grouped(places, arrivals[mover]);
  }
}

void Routes::FindUsual(Network& network, int end) {
  network.usual[end] = RoutesTo(network, end, [&](FlatOperatorId move) { return lengths_[move]; });
  bytes_ += network.usual.size() * sizeof(Route);
}

Route Routes::Shortest(double from, const Position& to, Weigh weigh) {
  const Network& network = networks_[task_.variables[to.variable].mover];
  return RoutesTo(network, network.IndexOf(to.place), weigh)[network.IndexOf(from)];
}

// Dijkstra's algorithm, backward from the end.
std::vector<Route> Routes::RoutesTo(const Network& network, int end, Weigh weigh) {
  std::vector<Route> routes(network.usual.size());
  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  routes[end].length = 0;
  queue.emplace(0, end);
  while (!queue.empty()) {
    const auto [length, place] = queue.top();
    queue.pop();
    if (length > routes[place].length) continue;
    work_ += kWorkPerPlace + kWorkPerMove * std::ssize(network.arrivals[place]);
    for (FlatOperatorId id : network.arrivals[place]) {
      const FlatOperator& move = task_.operators[id];
      const int start = network.IndexOf(move.positions[0].place);
      if (routes[start].length <= length) continue;
      const double longer = length + weigh(id);
      if (!(longer < routes[start].length)) continue;
      routes[start] = {.length = longer,
                       .first_move = id,
                       .plain = routes[place].plain && move.is_plain_move(),
                       .cost = routes[place].cost + move.fixed_cost};
      queue.emplace(longer, start);
    }
  }
  return routes;
}

}  // namespace surefoot::search
