#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/formats/pddl/actions.h"

namespace surefoot::pddl {

// The hint for a metric that is refused.
inline constexpr char kWithoutMetric[] = "without a `:metric`, every action costs 1";

// What a plan is judged by: a weighted sum of functions and of `total-time`, which is the number
// of steps. A weight may read functions that no effect changes. An action costs what it adds to
// that sum.
class Metric {
 public:
  // Every action costs 1.
  Metric() = default;
  // Reads `(:metric minimize …)`, after the actions.
  Metric(const Form& section, Symbols& symbols, Errors& errors);
  // The value of one function without parameters.
  explicit Metric(const Fluent& function);

  bool Counts(const Fluent& function) const { return terms_.contains(&function); }
  // The text of the action's cost, empty for 1. Reports effects that cannot be made a cost.
  std::string CostOf(const ActionDraft& action, Errors& errors) const;

 private:
  struct Weight {
    double number = 1;
    std::string factors;  // Those that read functions, as in " * price / size".

    Weight Times(double factor) const { return {number * factor, factors}; }
    Phrase Of(const Phrase& amount) const;
  };

  struct Term {
    Weight weight;
    std::vector<std::string> keys;
  };

  void Add(const Form& form, const Weight& weight, Symbols& symbols, Errors& errors);
  void AddProduct(const Form& form, Weight weight, Symbols& symbols, Errors& errors);

  double per_step_ = 1;
  std::vector<Phrase> more_per_step_;  // Where `total-time` has a weight that reads functions.
  absl::flat_hash_map<const Fluent*, std::vector<Term>> terms_;
};

}  // namespace surefoot::pddl
