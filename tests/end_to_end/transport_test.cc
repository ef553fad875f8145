// What only a real connection shows: statuses, limits, dead and deaf peers.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "absl/strings/match.h"
#include "surefoot/v1/error.pb.h"
#include "surefoot/v1/instance_service.grpc.pb.h"
#include "tests/end_to_end/stubs.h"
#include "tests/server/roles.h"

namespace surefoot::testing {
namespace {

using ::testing::HasSubstr;

std::string ProcPath(const Process& process, const std::string& name) {
  return absl::StrCat("/proc/", process.pid(), "/", name);
}

// The server reads both RPCs' messages as Think's.
TEST(Transport, TheTwoRunEnvelopesAreAlike) {
  const auto shape = [](const google::protobuf::Descriptor* type) {
    return absl::StrCat(type->field_count(), type->field(0)->DebugString());
  };
  EXPECT_EQ(shape(v1::ThinkRequest::descriptor()),
            shape(v1::ExecuteViaHandleRequest::descriptor()));
  EXPECT_EQ(shape(v1::ThinkResponse::descriptor()),
            shape(v1::ExecuteViaHandleResponse::descriptor()));
}

TEST(Transport, ACallMayBeginWithSeveralMessages) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Shop", server::kShop), "OK");
  EXPECT_EQ(stubs.Call("PlannerService.Plan", "instance: 'a'").reason, "OK");
  for (int time = 0; time < 2; ++time) {  // The second is a replay.
    EXPECT_EQ(stubs.Think("start { instance: 'a' steps {} request_id: 'r' }").Finish(), "OK");
  }
}

TEST(Transport, AnErrorCarriesItsErrorInfo) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Shop", server::kShop), "OK");
  Thinking run = stubs.Think(server::kStartA);
  run.ReadRequest();

  const grpc::Status status = stubs.Call("InstanceService.DeleteInstance", "name: 'a'").status;
  EXPECT_EQ(status.error_code(), grpc::StatusCode::ABORTED);
  v1::ErrorDetails details;
  ASSERT_TRUE(details.ParseFromString(status.error_details()));
  EXPECT_EQ(details.details(0).type_url(), "type.googleapis.com/google.rpc.ErrorInfo");
  v1::ErrorInfo info;
  ASSERT_TRUE(info.ParseFromString(details.details(0).value()));
  EXPECT_EQ(info.reason(), "RUN_IN_PROGRESS");
  EXPECT_EQ(info.metadata().at("run_id"), stubs.Get().run_id());
}

TEST(Transport, BadMessagesGetClearErrors) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Shop", server::kShop), "OK");
  for (const char* method :
       {"surefoot.v1.RoleService.GetRole", "surefoot.v1.PlannerService.Think"}) {
    EXPECT_EQ(stubs.CallWithBytes(method, "\x0A\x02\xFF\xFF").reason, "INVALID_REQUEST") << method;
  }
  const Answer huge =
      stubs.CallWithBytes("surefoot.v1.RoleService.PutRole", std::string(9 << 20, 'x'));
  EXPECT_EQ(huge.status.error_code(), grpc::StatusCode::RESOURCE_EXHAUSTED);
  EXPECT_THAT(huge.status.error_message(), HasSubstr("larger than max"));

  // A long message must not push the status out of the trailers.
  std::string name;
  for (int i = 0; i < 20'000; ++i) name += "é";
  EXPECT_EQ(stubs.Call("InstanceService.UpdateInstance", "name: 'a'" + server::Set(name, 1)).reason,
            "INVALID_REPORT");
}

TEST(Transport, OpenStreamsTakeNoThreads) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Shop", server::kShop), "OK");
  const auto threads = [&] {
    return std::distance(std::filesystem::directory_iterator(ProcPath(server, "task")), {});
  };
  const auto before = threads();
  std::vector<Thinking> runs;
  for (int i = 0; i < 200; ++i) {
    stubs.Call("InstanceService.CreateInstance", absl::StrCat("role: 'Shop' name: 'n", i, "'"));
    runs.push_back(stubs.Think(absl::StrCat("start { instance: 'n", i, "' }")));
    ASSERT_TRUE(runs.back().ReadRequest().has_measure());
  }
  EXPECT_LT(threads(), before + 10);
}

TEST(Transport, AWatcherThatStopsReadingIsNotQueuedFor) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("R", "{name: R, state: {text: ''}}"), "OK");
  const Stubs deaf(server.address());
  const auto context = deaf.NewContext();
  const auto watch =
      v1::InstanceService::NewStub(deaf.channel())
          ->WatchInstance(context.get(), FromText<v1::WatchInstanceRequest>("name: 'a'"));
  v1::WatchInstanceResponse response;
  ASSERT_TRUE(watch->Read(&response));

  constexpr int kUpdates = 1500;
  v1::UpdateInstanceRequest update = FromText<v1::UpdateInstanceRequest>("name: 'a'");
  for (int i = 1; i <= kUpdates; ++i) {
    (*update.mutable_state())["text"].set_string_value(absl::StrCat(i, std::string(60'000, ' ')));
    ASSERT_EQ(
        stubs
            .CallWithBytes("surefoot.v1.InstanceService.UpdateInstance", update.SerializeAsString())
            .reason,
        "OK");
  }
  int received = 0;
  const std::string last = stubs.Get().etag();
  while (response.etag() != last && watch->Read(&response)) ++received;
  EXPECT_EQ(response.etag(), last);
  EXPECT_LT(received, kUpdates / 2) << "only what fits the flow-control window may be held";
}

TEST(Transport, ClientsThatDoNotReadLoseTheirCallsAndNotTheServerItsMemory) {
  const Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(
      stubs.Prepare("R", "{name: R, state: {n: 0}, actions: [{name: go, postcondition: n = 1}]}"),
      "OK");
  std::string start = "start { instance: 'a' request_id: 'r' steps {";
  for (int i = 0; i < 200; ++i) start += "steps { action: 'go' }";
  start += "} }";
  Thinking run = stubs.Think(start);
  for (int step = 1; run.ReadRequest().has_run_action(); ++step) {
    run.Write(server::Succeeded(step, " output: '" + std::string(60'000, 'x') + "'"));
  }
  run.Write("measurement {}");
  ASSERT_EQ(run.Finish(), "OK");

  // Each replay is 12 MB, so together they would be 720.
  Stubs deaf(server.address());
  std::vector<Thinking> replays;
  replays.reserve(60);
  for (int i = 0; i < 60; ++i) replays.push_back(deaf.Think(start));
  EXPECT_TRUE(
      Eventually([&] { return absl::StrContains(server.Scrape(), R"(grpc_code="Canceled")"); }));
  EXPECT_TRUE(Eventually([&] { return stubs.Think(start).Finish() == "OK"; }));
#ifndef __SANITIZE_ADDRESS__  // It holds on to freed memory.
  const std::string status = ReadFile(ProcPath(server, "status"));
  EXPECT_LT(std::stoi(status.substr(status.find("VmHWM:") + 6)), 400'000) << "KiB at the peak";
#endif
}

// The agent is this program again, so that it can be frozen: its connection stays open but dead.
TEST(Transport, KeepaliveFindsAFrozenAgent) {
  if (const char* address = std::getenv("AGENT_OF"); address != nullptr) {
    Stubs stubs(address);
    Thinking run = stubs.Think("start { instance: 'a' steps { steps { action: 'visit' } } }");
    run.ReadRequest();
    std::raise(SIGSTOP);
  }
  const Surefootd server(Surefootd::Flags{{"--keepalive", "1s"}});
  ASSERT_EQ(Stubs(server.address()).Prepare("Shop", server::kShop), "OK");
  const Process agent(
      {std::filesystem::read_symlink("/proc/self/exe"), "--gtest_filter=*FrozenAgent"},
      {"AGENT_OF=" + server.address()});
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(server.Stderr(), "run ended"); }));
  EXPECT_EQ(Stubs(server.address()).Get().doubts_size(), 1);
}

}  // namespace
}  // namespace surefoot::testing
