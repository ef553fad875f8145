// Plays whole runs to a MachineRig from a few words.

#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "tests/runs/machine_rig.h"

namespace surefoot::testing {

// `a=1 b=true c=0.5 d=text e=?`, where `?` is unknown.
StateMap Values(const std::string& text);

class ScriptedRuns : public MachineRig {
 public:
  explicit ScriptedRuns(const std::string& role_yaml);

  // What the next bodies of a call do: values to report, and any of the words `fail`, `unknown`,
  // `new_key` and `give_up`. After these, a body reports its prediction.
  void Script(const std::string& call, const std::vector<std::string>& bodies);
  // What the next measurements report.
  void ScriptMeasurements(const std::vector<std::string>& reports);

  // Each plays a run to its end, and returns its rows and outcome: "pay! pay ship~ ACTION_FAILED".
  // A step that failed has `!`, one that was refused `~`, a pending one `…` and one in doubt `?`.
  // `start` is a Start in text format.
  std::string Think(const std::string& start = "");
  std::string Handle(const std::string& start = "");
  std::string Serve();
  // Like Think, but it stops when the run first waits. `Finish` plays the rest.
  void BeginThink(const std::string& start = "");
  std::string Finish();

  // The keys that the call has been dispatched with, as letters in the order of their first use.
  std::string KeysOf(const std::string& call) const;
  const std::vector<v1::StepResult>& rows() const { return rows_; }
  int plans() const { return plans_; }
  int measures() const { return measures_; }

 private:
  void Begin(const std::string& start, v1::RunMode mode, bool served);
  void AnswerUntilItWaits();
  v1::ActionResult RunBody();

  std::map<std::string, std::deque<std::string>> bodies_;
  std::deque<std::string> measurements_;
  std::map<std::string, std::vector<std::string>> keys_;
  std::vector<v1::StepResult> rows_;  // Of the latest run, like these two.
  int plans_ = 0;
  int measures_ = 0;
};

}  // namespace surefoot::testing
