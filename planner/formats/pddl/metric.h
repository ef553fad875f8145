#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/formats/pddl/actions.h"

namespace surefoot::pddl {

// What a plan is judged by: a weighted sum of functions and of `total-time`, which is the number
// of steps. An action costs what it adds to that sum.
class Metric {
 public:
  // Every action costs 1.
  Metric() = default;
  // Reads `(:metric minimize …)`.
  Metric(const Form& section, Symbols& symbols, Errors& errors);
  // The value of one function without parameters.
  explicit Metric(const Fluent& function);

  bool Counts(const Fluent& function) const { return terms_.contains(&function); }
  // The text of the action's cost, empty for 1. Reports effects that cannot be made a cost.
  std::string CostOf(const ActionDraft& action, Errors& errors) const;

 private:
  struct Term {
    double weight = 0;
    std::vector<std::string> keys;
  };

  void Add(const Form& form, double weight, Symbols& symbols, Errors& errors);
  void AddProduct(const Form& form, double weight, Symbols& symbols, Errors& errors);

  double per_step_ = 1;
  absl::flat_hash_map<const Fluent*, std::vector<Term>> terms_;
};

}  // namespace surefoot::pddl
