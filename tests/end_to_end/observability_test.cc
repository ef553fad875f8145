// Metrics, logs and reflection.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/descriptor_database.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "surefoot/v1/instance_service.grpc.pb.h"
#include "tests/end_to_end/stubs.h"
#include "tests/server/roles.h"

namespace surefoot::testing {
namespace {

using ::testing::HasSubstr;

class Observability : public ::testing::Test {
 protected:
  Observability() { EXPECT_EQ(stubs_.Prepare("Shop", server::kShop), "OK"); }

  void RunAndFail(const std::string& error) {
    Thinking run = stubs_.Think(server::kStartA);
    run.ReadRequest();
    run.Write("measurement {}");
    run.ReadRequest();
    run.Write("action_result { step: 1 outcome: OUTCOME_FAILED error: '" + error + "' }");
    ASSERT_EQ(run.Finish(), "OK");
  }

  Surefootd server_;
  Stubs stubs_{server_.address()};
};

TEST_F(Observability, MetricsCountCallsPlansStepsAndRuns) {
  RunAndFail("declined");
  stubs_.Call("InstanceService.GetInstance", "name: 'nobody'");
  for (
      const char* line :
      {R"(grpc_server_handled_total{grpc_code="NotFound",grpc_method="GetInstance",grpc_service="surefoot.v1.InstanceService",grpc_type="unary"} 1)",
       R"(grpc_server_msg_received_total{grpc_method="Think",grpc_service="surefoot.v1.PlannerService",grpc_type="bidi_stream"} 3)",
       R"(surefoot_plans_total{result="all_goals",strategy="auto"} 1)",
       R"(surefoot_goal_verdicts_total{verdict="planned"} 1)",
       R"(surefoot_steps_total{action="charge",role="Shop",status="action_failed"} 1)",
       R"(surefoot_drifted_steps_total{action="charge",role="Shop"} 1)",
       R"(surefoot_runs_total{mode="think",outcome="action_failed"} 1)",
       "surefoot_body_seconds_count 1", "\nsurefoot_open_runs 0"}) {
    ASSERT_TRUE(Eventually([&] { return absl::StrContains(server_.Scrape(), line); }))
        << line << "\n"
        << server_.Scrape();
  }
}

TEST_F(Observability, AMissedDeadlineIsNotCountedAsACancellation) {
  for (const bool waits : {true, false}) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(waits ? 1 : 600));
    const auto watch =
        v1::InstanceService::NewStub(stubs_.channel())
            ->WatchInstance(&context, FromText<v1::WatchInstanceRequest>("name: 'a'"));
    for (v1::WatchInstanceResponse change; watch->Read(&change);) {
      if (!waits) context.TryCancel();
    }
    const std::string line = absl::StrCat(
        R"(grpc_code=")", waits ? "DeadlineExceeded" : "Canceled",
        R"(",grpc_method="WatchInstance",grpc_service="surefoot.v1.InstanceService",grpc_type="server_stream"} 1)");
    EXPECT_TRUE(Eventually([&] { return absl::StrContains(server_.Scrape(), line); })) << line;
  }
}

TEST_F(Observability, LogLinesAreJsonWhateverUsersSend) {
  stubs_.headers["traceparent"] = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  RunAndFail(R"(a "quote"\n{%v} \\ \033[2J é \u009b\u202e\u2028)");
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(server_.Stderr(), "run ended"); }));

  google::protobuf::Struct line;
  const std::string log = server_.Stderr();
  for (const absl::string_view text : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
    line.Clear();
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(std::string(text), &line).ok()) << text;
  }
  EXPECT_EQ(line.fields().at("trace_id").string_value(), "4bf92f3577b34da6a3ce929d0e0e4736");
  EXPECT_EQ(line.fields().at("run_id").string_value().size(), 24);
  EXPECT_THAT(line.fields().at("detail").string_value(),
              HasSubstr("a \"quote\"\n{%v} \\ \033[2J é"));
  EXPECT_THAT(log, HasSubstr(R"(é \u009b\u202e\u2028)"));
}

TEST_F(Observability, ReflectionListsAndDescribesEveryService) {
  namespace reflection = grpc::reflection::v1;
  for (const std::string version : {"v1", "v1alpha"}) {
    const auto ask = [&](const std::string& request) {
      reflection::ServerReflectionResponse response;
      const Answer answer = stubs_.CallWithBytes(
          "grpc.reflection." + version + ".ServerReflection.ServerReflectionInfo",
          FromText<reflection::ServerReflectionRequest>(request).SerializeAsString());
      EXPECT_EQ(answer.reason, "OK");
      response.ParseFromString(answer.bytes);
      return response;
    };
    const auto listed = ask("list_services: ''").list_services_response();
    EXPECT_EQ(listed.service_size(), 7);
    for (const reflection::ServiceResponse& service : listed.service()) {
      // One answer has all that a tool needs to call the service.
      const auto found = ask("file_containing_symbol: '" + service.name() + "'");
      google::protobuf::SimpleDescriptorDatabase files;
      for (const std::string& bytes : found.file_descriptor_response().file_descriptor_proto()) {
        google::protobuf::FileDescriptorProto file;
        ASSERT_TRUE(file.ParseFromString(bytes) && files.Add(file));
      }
      EXPECT_NE(google::protobuf::DescriptorPool(&files).FindServiceByName(service.name()), nullptr)
          << service.name();
    }
    EXPECT_TRUE(ask("file_by_filename: 'surefoot/v1/run.proto'").has_file_descriptor_response());
    EXPECT_TRUE(
        ask("file_containing_symbol: 'google.rpc.ErrorInfo'").has_file_descriptor_response());
    EXPECT_EQ(ask("file_containing_symbol: 'no.Such'").error_response().error_code(),
              grpc::StatusCode::NOT_FOUND);
  }
}

}  // namespace
}  // namespace surefoot::testing
