#include "tests/server/work_agent.h"

#include <gtest/gtest.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "google/protobuf/text_format.h"

namespace surefoot::server {
namespace {

std::string Describe(const v1::ServiceMessage& message) {
  if (message.has_run_action()) return "run " + message.run_action().action();
  if (message.has_measure()) return "measure";
  if (!message.has_result()) return "";
  const std::string failure = v1::Failure_Name(message.result().failure());
  return message.result().success() ? "success"
                                    : std::string(absl::StripPrefix(failure, "FAILURE_"));
}

std::string Describe(const v1::ServiceFrame& frame) {
  if (frame.has_end())
    return "end " + (frame.end().code() == 0 ? "OK" : frame.end().error().reason());
  if (frame.has_serving()) {
    return frame.serving().problem().empty()
               ? absl::StrCat("serving ", frame.serving().role_version())
               : absl::StrCat("lacks ", absl::StrJoin(frame.serving().missing_actions(), " "));
  }
  if (!frame.has_assignment()) return Describe(frame.message());
  const v1::Assignment& assignment = frame.assignment();
  if (!assignment.has_instance()) return "due";
  return (assignment.has_doubt() ? "doubt " : "assign ") + assignment.instance().name();
}

}  // namespace

std::string WorkAgent::Exchange(const std::string& packet) {
  if (!packet.empty()) {
    v1::WorkRequest request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(packet, &request)) << packet;
    rpc_->Write(request);
  }
  rig_.RunUntilIdle();
  std::vector<std::string> heard;
  while (const auto taken = rpc_->Take()) {
    ++packets_;
    const auto& response = static_cast<const v1::WorkResponse&>(*taken);
    for (const v1::ServiceFrame& frame : response.frames()) {
      if (frame.message().has_started()) last_run_id_ = frame.message().started().run_id();
      if (frame.has_assignment()) last_assignment_ = frame.assignment();
      if (frame.has_assignment()) instances_[frame.channel()] = last_assignment_.instance().name();
      const std::string text = Describe(frame);
      if (text.empty()) continue;
      heard.push_back(absl::StrCat(frame.channel(), " ", text));
      unanswered_.push_back(frame);
    }
    if (response.go_away()) heard.emplace_back("go away");
  }
  return absl::StrJoin(heard, "; ");
}

std::string WorkAgent::Say(int64_t channel, const std::string& frame) {
  std::erase_if(unanswered_, [&](const v1::ServiceFrame& one) { return one.channel() == channel; });
  return Exchange(absl::StrCat("frames { channel: ", channel, " ", frame, " }"));
}

std::string WorkAgent::Work() {
  std::vector<std::string> ran;
  for (Exchange(); !unanswered_.empty(); Exchange()) {
    v1::WorkRequest request;
    for (const v1::ServiceFrame& frame : std::exchange(unanswered_, {})) {
      v1::AgentMessage answer;
      if (frame.has_assignment() && !frame.assignment().has_doubt()) answer.mutable_start();
      if (frame.message().has_measure()) answer.mutable_measurement();
      if (frame.message().has_run_action()) {
        const v1::RunAction& call = frame.message().run_action();
        ran.push_back(absl::StrCat(instances_[frame.channel()], ".", call.action()));
        v1::ActionResult& result = *answer.mutable_action_result();
        result.set_step(call.step());
        result.set_outcome(v1::OUTCOME_SUCCEEDED);
        *result.mutable_state() = call.predicted();
        if (body && !body(call, result)) continue;
      }
      if (answer.kind_case() == v1::AgentMessage::KIND_NOT_SET) continue;
      v1::AgentFrame& reply = *request.add_frames();
      reply.set_channel(frame.channel());
      *reply.mutable_message() = answer;
    }
    rpc_->Write(request);
  }
  return absl::StrJoin(ran, " ");
}

std::string StatusOf(Rig& rig, const std::string& instance) {
  const std::string name = v1::StatusCode_Name(rig.Get(instance).status().code());
  return std::string(absl::StripPrefix(name, "STATUS_CODE_"));
}

}  // namespace surefoot::server
