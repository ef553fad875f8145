#include "tests/runs/scripted_run.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "google/protobuf/text_format.h"

namespace surefoot::testing {
namespace {

const char* MarkOf(const v1::StepResult& row) {
  if (row.status() == v1::STEP_STATUS_EXECUTED) return row.pending() ? "…" : "";
  if (row.status() == v1::STEP_STATUS_ACTION_FAILED) return "!";
  return row.status() == v1::STEP_STATUS_IN_DOUBT ? "?" : "~";
}

}  // namespace

StateMap Values(const std::string& text) {
  StateMap values;
  for (const absl::string_view word : absl::StrSplit(text, ' ')) {
    if (!absl::StrContains(word, '=')) continue;
    const std::pair<std::string, std::string> sides = absl::StrSplit(word, '=');
    v1::Value& value = values[sides.first];
    int64_t whole = 0;
    double real = 0;
    if (sides.second == "true" || sides.second == "false") {
      value.set_bool_value(sides.second == "true");
    } else if (absl::SimpleAtoi(sides.second, &whole)) {
      value.set_int_value(whole);
    } else if (absl::SimpleAtod(sides.second, &real)) {
      value.set_double_value(real);
    } else if (sides.second != "?") {
      value.set_string_value(sides.second);
    }
  }
  return values;
}

ScriptedRuns::ScriptedRuns(const std::string& role_yaml) : MachineRig(role_yaml) {
  on_message = [this](const v1::ServiceMessage& message) {
    plans_ += message.has_plan();
    measures_ += message.has_measure();
    if (message.has_step_result()) rows_.push_back(message.step_result());
  };
}

void ScriptedRuns::Script(const std::string& call, const std::vector<std::string>& bodies) {
  bodies_[call].assign(bodies.begin(), bodies.end());
}

void ScriptedRuns::ScriptMeasurements(const std::vector<std::string>& reports) {
  measurements_.assign(reports.begin(), reports.end());
}

std::string ScriptedRuns::Think(const std::string& start) {
  BeginThink(start);
  return Finish();
}

std::string ScriptedRuns::Handle(const std::string& start) {
  Begin(start, v1::RUN_MODE_HANDLE, false);
  return Finish();
}

std::string ScriptedRuns::Serve() {
  Begin("max_replans: 100 max_wait { seconds: 1 }", v1::RUN_MODE_THINK, true);
  return Finish();
}

void ScriptedRuns::BeginThink(const std::string& start) { Begin(start, v1::RUN_MODE_THINK, false); }

void ScriptedRuns::Begin(const std::string& start, v1::RunMode mode, bool served) {
  v1::Start message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(start, &message));
  rows_.clear();
  plans_ = measures_ = 0;
  Start(message, mode, served);
  AnswerUntilItWaits();
}

std::string ScriptedRuns::Finish() {
  for (AnswerUntilItWaits(); phase() == Run::Phase::kWaiting; AnswerUntilItWaits()) Wake();
  std::string text;
  for (const v1::StepResult& row : rows_) absl::StrAppend(&text, CallText(row), MarkOf(row), " ");
  if (ending().failure == v1::FAILURE_UNSPECIFIED) return text + "OK";
  return absl::StrCat(text, absl::StripPrefix(v1::Failure_Name(ending().failure), "FAILURE_"));
}

void ScriptedRuns::AnswerUntilItWaits() {
  while (phase() == Run::Phase::kActing || phase() == Run::Phase::kMeasuring) {
    v1::AgentMessage message;
    if (phase() == Run::Phase::kActing) {
      *message.mutable_action_result() = RunBody();
    } else if (measurements_.empty()) {
      message.mutable_measurement();
    } else {
      *message.mutable_measurement()->mutable_state() = Values(measurements_.front());
      measurements_.pop_front();
    }
    Send(message);
  }
}

v1::ActionResult ScriptedRuns::RunBody() {
  const std::string call = CallText(body_out());
  keys_[call].push_back(body_out().idempotency_key());
  v1::ActionResult result;
  result.set_step(body_out().step());
  result.set_outcome(v1::OUTCOME_SUCCEEDED);
  std::deque<std::string>& scripts = bodies_[call];
  if (scripts.empty()) {
    *result.mutable_state() = body_out().predicted();
    return result;
  }
  const std::string script = std::move(scripts.front());
  scripts.pop_front();
  *result.mutable_state() = Values(script);
  if (absl::StrContains(script, "fail")) result.set_outcome(v1::OUTCOME_FAILED);
  if (absl::StrContains(script, "unknown")) result.set_outcome(v1::OUTCOME_UNKNOWN);
  result.set_new_key(absl::StrContains(script, "new_key"));
  result.set_give_up(absl::StrContains(script, "give_up"));
  return result;
}

std::string ScriptedRuns::KeysOf(const std::string& call) const {
  std::vector<std::string> distinct;
  std::string letters;
  for (const std::string& key : keys_.at(call)) {
    const auto position = std::ranges::find(distinct, key) - distinct.begin();
    if (position == std::ssize(distinct)) distinct.push_back(key);
    letters += static_cast<char>('a' + position);
  }
  return letters;
}

}  // namespace surefoot::testing
