// Requests that cost far more than their length.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "surefoot/v1/instance_service.grpc.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "tests/end_to_end/stubs.h"
#include "tests/server/roles.h"

namespace surefoot::testing {
namespace {

constexpr char kValidateRole[] = "surefoot.v1.RoleService.ValidateRole";

int PeakKiB(const Process& process) {
  const std::string status = ReadFile(absl::StrCat("/proc/", process.pid(), "/status"));
  return std::stoi(status.substr(status.find("VmHWM:") + 6));
}

// A request whose role has this many actions, with nothing in them.
template <typename Request>
Request WithEmptyActions(int count) {
  v1::Role one;
  one.add_actions();
  const std::string action = one.SerializeAsString();
  std::string role;
  for (int i = 0; i < count; ++i) role += action;
  Request request;
  request.GetReflection()->MutableUnknownFields(&request)->AddLengthDelimited(
      Request::kRoleFieldNumber, role);
  return request;
}

TEST(RequestSize, CompressedRequestsAreTakenUpToTheLimit) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("R", "{name: R, state: {text: ''}}"), "OK");
  const auto update = [&](grpc_compression_algorithm algorithm, size_t length) {
    auto request = FromText<v1::UpdateInstanceRequest>("name: 'a'");
    (*request.mutable_state())["text"].set_string_value(std::string(length, 'x'));
    const auto context = stubs.NewContext();
    context->set_compression_algorithm(algorithm);
    v1::UpdateInstanceResponse response;
    return v1::InstanceService::Stub(stubs.channel())
        .UpdateInstance(context.get(), request, &response);
  };
  size_t length = (64 << 10) - 2;  // So the request is just too long to count as small.
  for (const grpc_compression_algorithm algorithm : {GRPC_COMPRESS_GZIP, GRPC_COMPRESS_DEFLATE}) {
    EXPECT_EQ(update(algorithm, 1'000).error_message(), "");
    EXPECT_EQ(update(algorithm, ++length).error_message(), "");
    EXPECT_EQ(stubs.Get().state().at("text").string_value().size(), length);
    EXPECT_EQ(update(algorithm, 9 << 20).error_code(), grpc::StatusCode::RESOURCE_EXHAUSTED);
  }
  EXPECT_EQ(stubs.CallWithBytes(kValidateRole, "\x1f\x8b broken").reason, "INVALID_REQUEST");
}

TEST(RequestSize, AnOversizeRequestIsRefusedBeforeItIsInflated) {
  const Surefootd server;
  const Stubs stubs(server.address());
  const int before = PeakKiB(server);
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(std::string(100 << 20, 'a'));
  const auto context = stubs.NewContext();
  context->set_compression_algorithm(GRPC_COMPRESS_GZIP);
  grpc::health::v1::HealthCheckResponse response;
  EXPECT_EQ(grpc::health::v1::Health::Stub(stubs.channel())
                .Check(context.get(), request, &response)
                .error_code(),
            grpc::StatusCode::RESOURCE_EXHAUSTED);
  EXPECT_LT(PeakKiB(server) - before, 30'000);
}

TEST(RequestSize, ACallerWithNoTokenMaySendLittle) {
  const Surefootd server;
  Stubs stubs(server.address());
  grpc::health::v1::HealthCheckRequest request;  // Reflection reads its one field as the host.
  request.set_service(std::string(3'000, 'a'));
  for (const char* method : {"grpc.health.v1.Health.Check", "grpc.health.v1.Health.Watch",
                             "grpc.reflection.v1.ServerReflection.ServerReflectionInfo"}) {
    EXPECT_EQ(stubs.CallWithBytes(method, request.SerializeAsString()).reason, "LIMIT_EXCEEDED");
  }
}

TEST(RequestSize, ARequestOfVeryManyPartsIsRefusedBeforeItIsParsed) {
  const Surefootd server;
  Stubs stubs(server.address());
  const int before = PeakKiB(server);
  const auto request = WithEmptyActions<v1::ValidateRoleRequest>(4'000'000);
  EXPECT_EQ(stubs.CallWithBytes(kValidateRole, request.SerializeAsString()).reason,
            "LIMIT_EXCEEDED");
  EXPECT_LT(PeakKiB(server) - before, 100'000);
}

TEST(RequestSize, LargeRequestsShareABudgetForAsLongAsTheyAreServed) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Endless", server::kEndless), "OK");
  const std::string large = WithEmptyActions<v1::ValidateRoleRequest>(600'000).SerializeAsString();
  for (int i = 0; i < 3; ++i) ASSERT_EQ(stubs.CallWithBytes(kValidateRole, large).reason, "OK");

  // As much again, in fields that the server does not know.
  const auto padded = [](auto request) {
    for (int i = 0; i < 3'500'000; ++i) {
      request.GetReflection()->MutableUnknownFields(&request)->AddVarint(14, 0);
    }
    return request;
  };
  const auto arrives = [&](const std::string& method) {
    const std::string line = "msg_received_total[^\n]*" + method + "\"[^\n]* 1";
    return Eventually(
        [&] { return ::testing::Value(server.Scrape(), ::testing::ContainsRegex(line)); });
  };

  // A Plan is done with its request once its search has begun.
  const auto plan_context = stubs.NewContext();
  const auto plan = v1::PlannerService::Stub(stubs.channel())
                        .Plan(plan_context.get(), padded(FromText<v1::PlanRequest>(absl::StrCat(
                                                      "instance: 'a' ", server::kEndlessOptions))));
  ASSERT_TRUE(arrives("Plan"));
  for (int i = 0; stubs.CallWithBytes(kValidateRole, large).reason != "OK"; ++i) ASSERT_LT(i, 5);
  plan_context->TryCancel();

  const auto context = stubs.NewContext();
  const auto watch =
      v1::InstanceService::Stub(stubs.channel())
          .WatchInstance(context.get(), padded(FromText<v1::WatchInstanceRequest>("name: 'a'")));
  ASSERT_TRUE(arrives("WatchInstance"));
  EXPECT_EQ(stubs.CallWithBytes(kValidateRole, large).reason, "OVERLOADED");
  EXPECT_EQ(stubs.Call("InstanceService.GetInstance", "name: 'a'").reason, "OK");
  context->TryCancel();
  EXPECT_TRUE(Eventually([&] { return stubs.CallWithBytes(kValidateRole, large).reason == "OK"; }));
}

}  // namespace
}  // namespace surefoot::testing
