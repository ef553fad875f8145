#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::cli {

// Shows runs as they happen: for people, or as one ServiceMessage of JSON on each line.
class Narrator {
 public:
  explicit Narrator(bool json) : json_(json) {}

  void OnPlan(const v1::Plan& plan);
  void OnStart(const std::string& step) const;
  void OnOutput(absl::string_view line) const;
  void OnStep(const v1::StepResult& step);
  // Says nothing of a run that took no step and ended like the one before it.
  void OnResult(const absl::StatusOr<v1::RunResult>& result);

 private:
  const bool json_;
  int plans_ = 0;  // Of the current run.
  bool took_steps_ = false;
  std::string last_ending_;
};

}  // namespace surefoot::cli
