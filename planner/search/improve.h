#pragma once

#include <cstdint>

namespace surefoot::search {

class Portfolio;
struct Result;

// How far to go in making a plan cheaper.
enum class Ambition : uint8_t {
  kNone,
  kTidy,         // A moment's annealing.
  kWhileItPays,  // Until local search stalls, and a proof seems out of reach.
  kLeastCost,    // Until it is proven cheapest, or the effort ends.
};

// Makes a solved result cheaper, or proves that it cannot be, as schedule.h lays down. `was_hard`
// says that the first try at a plan failed.
void Improve(Portfolio& portfolio, Ambition ambition, bool was_hard, Result& result);

}  // namespace surefoot::search
