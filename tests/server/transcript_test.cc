// Plays the files in transcripts/ to a server, and compares every message that comes back.
//
//   role NAME.yaml        put this role, from the same folder
//   == TITLE              start over, with that role and its instance `a`
//   Think REQUEST         open a run with its first message; likewise ExecuteViaHandle
//   > MESSAGE             send on the last run opened
//   METHOD REQUEST        make any other call
//   wait TIME, hang up, close, crash, drain
//   < …                   what the server sends: these lines are what is checked
//
// Run ids appear as run1, run2 and so on. Times, etags and the planner's reasoning are left out.
// With UPDATE_TRANSCRIPTS=1 the test rewrites the files; read the difference before you commit it.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/text_format.h"
#include "planner/base/error.h"
#include "tests/server/rig.h"
#include "tests/support/scratch_folder.h"

namespace surefoot::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::filesystem::path TranscriptFolder() { return SUREFOOT_SOURCE_DIR "/tests/server/transcripts"; }

bool IsLeftOut(const FieldDescriptor& field) {
  const auto& name = field.name();
  const auto& owner = field.containing_type()->name();
  return absl::EndsWith(name, "_time") || absl::EndsWith(name, "etag") || name == "duration" ||
         name == "explanation" || name == "stats" || (owner == "Instance" && name == "status") ||
         name == "deadline" || name == "until" ||
         (owner == "GoalVerdict" && name != "name" && name != "verdict") ||
         (owner == "Step" && name != "action" && name != "arguments" && name != "upkeep");
}

std::string Shown(const Message& message);

std::string ShownField(const Message& message, const FieldDescriptor& field, int index) {
  const auto& reflection = *message.GetReflection();
  if (field.message_type() == nullptr) {
    std::string text;
    google::protobuf::TextFormat::PrintFieldValueToString(message, &field, index, &text);
    return text;
  }
  const Message& inner = index < 0 ? reflection.GetMessage(message, &field)
                                   : reflection.GetRepeatedMessage(message, &field, index);
  if (inner.GetDescriptor() == v1::Value::descriptor()) {
    return ToString(*FromMessage(static_cast<const v1::Value&>(inner)));
  }
  if (!field.is_map()) return absl::StrCat("{", Shown(inner), "}");
  return absl::StrCat(inner.GetReflection()->GetString(inner, field.message_type()->map_key()), "=",
                      ShownField(inner, *field.message_type()->map_value(), -1));
}

// Like text format, but shorter: `state: [ammo=5, health=30]`.
std::string Shown(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  std::vector<std::string> parts;
  for (const FieldDescriptor* field : fields) {
    if (IsLeftOut(*field)) continue;
    if (!field->is_repeated()) {
      parts.push_back(absl::StrCat(field->name(), ": ", ShownField(message, *field, -1)));
      continue;
    }
    // A result's rows repeat what was streamed, so their actions are enough.
    const bool rows =
        message.GetDescriptor() == v1::RunResult::descriptor() && field->name() == "steps";
    std::vector<std::string> items(message.GetReflection()->FieldSize(message, field));
    for (int i = 0; i < std::ssize(items); ++i) {
      items[i] = rows ? static_cast<const v1::RunResult&>(message).steps(i).action()
                      : ShownField(message, *field, i);
    }
    if (field->is_map()) std::ranges::sort(items);
    parts.push_back(absl::StrCat(field->name(), ": [", absl::StrJoin(items, ", "), "]"));
  }
  return absl::StrJoin(parts, " ");
}

class TranscriptPlayer {
 public:
  std::string Play(const std::string& script) {
    std::istringstream lines(script);
    for (std::string line; std::getline(lines, line);) {
      if (absl::StartsWith(line, "<")) continue;
      absl::StrAppend(&played_, line, "\n");
      if (line.empty() || line[0] == '#') continue;
      const std::pair<std::string, std::string> words =
          absl::StrSplit(line, absl::MaxSplits(' ', 1));
      Do(words.first, absl::StrReplaceAll(words.second, real_ids_));
      Collect();
    }
    return played_;
  }

 private:
  void Do(const std::string& command, const std::string& argument) {
    if (command == "role") {
      role_ = testing::ReadFile(TranscriptFolder() / argument);
    } else if (command == "==") {
      Restart(std::make_unique<TestStore>());
      rig_->Prepare(role_);
      real_ids_.clear();
      shown_ids_.clear();
    } else if (command == "crash") {
      Restart(std::move(store_));
    } else if (command == ">") {
      run_->Write(argument);
    } else if (command == "hang") {
      run_->Cancel();
    } else if (command == "close") {
      run_->CloseWrites();
    } else if (command == "drain") {
      rig_->backend().Drain([] {});
    } else if (absl::Duration time; command == "wait" && absl::ParseDuration(argument, &time)) {
      rig_->Advance(time);
    } else {
      open_.push_back(rig_->Open(command, argument));
      if (command == "Think" || command == "ExecuteViaHandle") next_run_ = open_.back();
    }
  }

  void Restart(std::unique_ptr<TestStore> store) {
    open_.clear();
    rig_.reset();
    store_ = std::move(store);
    rig_ = std::make_unique<Rig>(*store_);
  }

  void Collect() {
    if (rig_) rig_->RunUntilIdle();
    std::erase_if(open_, [&](const std::shared_ptr<FakeRpc>& rpc) {
      while (const auto response = rpc->Take()) ShowResponse(*response);
      const std::optional<absl::Status> status = rpc->status();
      if (status && status->ok()) Show("OK");
      if (status && !status->ok()) {
        Show(absl::StrCat(absl::StatusCodeToString(status->code()), " ", ReasonOf(status), ": ",
                          status->message()));
      }
      return status.has_value();
    });
    // A run that was refused does not take the place of the one that is open.
    if (const auto opened = std::exchange(next_run_, nullptr); opened && !opened->status()) {
      run_ = opened;
    }
  }

  void ShowResponse(const Message& response) {
    const FieldDescriptor* envelope = response.GetDescriptor()->FindFieldByName("message");
    if (envelope == nullptr) return Show(Shown(response));
    const auto& message = static_cast<const v1::ServiceMessage&>(
        response.GetReflection()->GetMessage(response, envelope));
    if (const std::string& id = message.started().run_id();
        !id.empty() && !shown_ids_.contains(id)) {
      const std::string shown = absl::StrCat("run", shown_ids_.size() + 1);
      shown_ids_[id] = shown;
      real_ids_[shown] = id;
    }
    Show(Shown(message));
  }

  void Show(const std::string& text) {
    if (!text.empty()) absl::StrAppend(&played_, "< ", absl::StrReplaceAll(text, shown_ids_), "\n");
  }

  std::string role_;
  std::unique_ptr<TestStore> store_;
  std::unique_ptr<Rig> rig_;
  std::vector<std::shared_ptr<FakeRpc>> open_;
  std::shared_ptr<FakeRpc> run_;
  std::shared_ptr<FakeRpc> next_run_;
  std::map<std::string, std::string> real_ids_;
  std::map<std::string, std::string> shown_ids_;
  std::string played_;
};

class Transcript : public ::testing::TestWithParam<std::string> {};

TEST_P(Transcript, IsWhatTheServerSays) {
  const std::filesystem::path path = TranscriptFolder() / (GetParam() + ".txt");
  const std::string expected = testing::ReadFile(path);
  const std::string actual = TranscriptPlayer().Play(expected);
  if (std::getenv("UPDATE_TRANSCRIPTS") != nullptr) std::ofstream(path) << actual;
  EXPECT_EQ(actual, expected);
}

std::vector<std::string> TranscriptNames() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(TranscriptFolder())) {
    if (file.path().extension() == ".txt") names.push_back(file.path().stem());
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Transcript, ::testing::ValuesIn(TranscriptNames()),
                         [](const auto& name) { return name.param; });

}  // namespace
}  // namespace surefoot::server
