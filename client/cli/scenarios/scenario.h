// A scenario file after reading: every name in it is resolved, and every value fits.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/input/situation.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/plan.pb.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::cli {

// What happens in, or just after, the bodies of an action.
struct Script {
  ActionId action = 0;
  std::optional<Arguments> arguments;  // If set, only for the step that has these.
  Changes changes;
  std::optional<std::string> failure;
};

struct Expectations {
  std::optional<std::vector<std::string>> steps;  // Spelt as StepName spells them.
  std::optional<std::vector<v1::StepStatus>> rows;
  std::optional<bool> success;
  std::optional<v1::Failure> failure;
  Changes state;
  std::optional<double> cost;
  std::optional<bool> optimal;
  std::vector<std::pair<std::string, std::vector<v1::Verdict>>> goals;  // Any of these will do.
};

struct Case {
  std::string name;
  int line = 0;
  std::optional<v1::RunMode> run_mode;  // Absent for a case that only plans.
  Situation situation;
  std::shared_ptr<const World> world;
  std::optional<std::vector<v1::Step>> steps;
  int max_replans = 0;
  v1::Strategy strategy = v1::STRATEGY_AUTO;
  std::vector<Script> bodies;
  std::vector<Script> meanwhile;
  Expectations expect;
};

// One document of a scenario file.
struct Scenario {
  std::string filename;
  v1::Role role;
  std::vector<Case> cases;
};

}  // namespace surefoot::cli
