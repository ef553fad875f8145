#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/random.h"

namespace surefoot::search {

// Chooses among some arms at random, so that each gets a share of the work in proportion to the
// reward that its work has earned so far.
class Bandit {
 public:
  explicit Bandit(int arms) : arms_(arms), cumulative_odds_(arms) {}

  int Choose(Random& random);
  void Record(int arm, double reward, int64_t work);

 private:
  struct Arm {
    double tries = 0;
    double work = 0;
    double reward = 0;
  };

  void Reweigh();

  std::vector<Arm> arms_;
  std::vector<double> cumulative_odds_;
  int until_reweighing_ = 0;
};

}  // namespace surefoot::search
