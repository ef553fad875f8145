// A scenario file after reading: every name in it is resolved, and every value fits.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "client/cli/input/situation.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/plan.pb.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::cli {

// What a body does when it is called.
struct Body {
  std::optional<Changes> changes;  // If absent, what its postcondition says.
  std::optional<std::string> failure;
  absl::Duration takes;
};

// What happens in, or just after, the bodies of an action.
struct Script {
  ActionId action = 0;
  std::optional<Arguments> arguments;  // If set, only for the step that has these.
  std::vector<Body> bodies;            // Under `bodies`: one for each call in turn,
  bool repeats = false;                // or one for all.
  Changes changes;                     // Under `meanwhile`.
};

// An update from outside.
struct LaterUpdate {
  absl::Duration after;  // From the start.
  Changes changes;
  ObjectsByType added;
  std::vector<std::string> removed;
};

struct TimeRange {
  absl::Duration least;
  absl::Duration most;
};

struct Expectations {
  std::optional<std::vector<std::string>> steps;  // Spelt as StepName spells them.
  std::optional<std::vector<v1::StepStatus>> rows;
  std::optional<bool> success;
  std::optional<v1::Failure> failure;
  std::optional<v1::StatusCode> status;
  std::optional<TimeRange> elapsed;
  Changes state;
  std::optional<double> cost;
  std::optional<bool> optimal;
  std::vector<std::pair<std::string, std::vector<v1::Verdict>>> goals;  // Any of these will do.
};

enum class CallKind : uint8_t { kPlan, kThink, kHandle, kServe };

struct Case {
  std::string name;
  int line = 0;
  CallKind call = CallKind::kPlan;
  Situation situation;
  // With every object that the case ever has. Its names, slots and calls are of this world.
  std::shared_ptr<const World> world;
  std::optional<std::vector<v1::Step>> steps;
  int max_replans = 0;
  int max_goals = 0;
  v1::Strategy strategy = v1::STRATEGY_AUTO;
  std::vector<Script> bodies;
  std::vector<Script> meanwhile;
  std::vector<LaterUpdate> later;  // In the order of their times.
  absl::Duration until = absl::InfiniteDuration();
  Expectations expect;
};

// One document of a scenario file.
struct Scenario {
  std::string filename;
  v1::Role role;
  std::vector<Case> cases;
};

}  // namespace surefoot::cli
