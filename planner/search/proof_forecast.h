#pragma once

#include <cstdint>
#include <vector>

namespace surefoot::search {

// Guesses whether A* can prove a cost least. Its lower bound tends to rise by the same amount, or
// by a little more, each time that its effort doubles.
class ProofForecast {
 public:
  // After each turn of A*.
  void Note(int64_t effort, double lower_bound);

  // Spent so far.
  int64_t effort() const { return effort_; }
  // Whether `allowance`, in all, may be enough. Until there is something to go on, it may.
  bool MayProve(double cost, int64_t allowance) const;

 private:
  struct Sample {
    double doublings = 0;
    double lower_bound = 0;
  };

  int64_t effort_ = 0;
  std::vector<Sample> history_;
};

}  // namespace surefoot::search
