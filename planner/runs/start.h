// Checks what an agent sends, before any of it is applied.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/runs/itinerary.h"
#include "planner/runs/records.h"
#include "planner/semantics/messages.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot {

inline constexpr int kMaxExplicitSteps = 10'000;
inline constexpr int kMaxReplans = 1'000;
inline constexpr size_t kMaxOutputBytes = 64 << 10;
inline constexpr absl::Duration kDefaultMaxWait = absl::Minutes(5);

// All that stays the same throughout a run.
struct RunSpec {
  v1::Run header;
  PlanOrder order;  // For the first plan.
  int max_replans = 0;
  absl::Duration max_wait = kDefaultMaxWait;
  Changes first_report;
  std::vector<VariableId> sensors;  // Only if the role has types.
  bool omit_final_state = false;
  bool brings_goals = false;  // In place of the instance's.

  // Of a run that is known only from the store, which does not say what its goals were.
  bool recovered = false;

  // For the caller to fill in, with the header's id, role version and start time.
  bool agent_has_state = false;   // So the first message need not bring it.
  bool has_lost_objects = false;  // The instance has had some removed.
  bool record_idle_run = false;   // Store the run even if it changes nothing.
  // Other runs cannot see this one until it is stored. So it is, once its first plan has given it
  // something to do.
  bool claims_by_record = false;
  // A worker's run. Its misses are the instance's, and it ends only with a fresh plan.
  bool served = false;
  absl::Duration measure_timeout = absl::Seconds(30);
};

// Refuses a Start that is malformed, or that one of the instance's doubts blocks.
// `goals` are the instance's, or null for the role's.
absl::StatusOr<RunSpec> ReadStart(const v1::Start& start, v1::RunMode mode, const World& world,
                                  std::shared_ptr<const std::vector<Goal>> goals,
                                  std::span<const KeptDoubt> doubts);

// Like ReadReport, but an agent may not name an external variable.
absl::StatusOr<Changes> ReadAgentReport(const StateMap& report, const World& world);

absl::Status CheckOutcome(v1::Outcome outcome);
absl::Status CheckMayStop(const Action& action);
absl::Status CheckOutput(const std::string& output);

}  // namespace surefoot
