#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "planner/analysis/explained_plan.h"

namespace surefoot {

// A role read from YAML, with a state and a planner. Anything invalid ends the test program.
class Example {
 public:
  explicit Example(std::string_view yaml);

  Example& Set(std::string_view slot, Value value);
  // `text` is `heal` or `move hall lab`.
  Call CallOf(std::string_view text) const;
  std::shared_ptr<const std::vector<Goal>> Goals(const std::vector<std::string>& conditions) const;

  v1::Plan Explain(const PlanQuery& query = {}, const SearchLimits& limits = {}) const;

  const World& world() const { return state_.world(); }
  const State& state() const { return state_; }
  const Planner& planner() const { return planner_; }

 private:
  State state_;
  Planner planner_;
};

// Such as "move hall lab, heal".
std::string StepsOf(const v1::Plan& plan);
// Such as "survive ALREADY_HOLDS, armed PLANNED".
std::string VerdictsOf(const v1::Plan& plan);

}  // namespace surefoot
