// Starting, stopping, and running out of disk.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sqlite3.h>
#include <sys/resource.h>

#include <csignal>
#include <future>
#include <thread>

#include "absl/strings/match.h"
#include "tests/end_to_end/stubs.h"
#include "tests/server/roles.h"

namespace surefoot::testing {
namespace {

using grpc::health::v1::HealthCheckResponse;
using server::kShop;
using server::kStartA;
using server::Set;
using server::Succeeded;
using ::testing::HasSubstr;

class Lifecycle : public ::testing::Test {
 protected:
  ScratchFolder folder_;
  const Surefootd::Flags on_file_ = {{"--store", folder_ / "store.db"}};
};

TEST_F(Lifecycle, SigtermLetsABodyFinishAndTheStateOutlivesIt) {
  Surefootd first(on_file_);
  Stubs stubs(first.address());
  ASSERT_EQ(stubs.Prepare("Shop", kShop), "OK");
  EXPECT_EQ(stubs.Health(), HealthCheckResponse::SERVING);
  Thinking run = stubs.Think(kStartA);
  ASSERT_TRUE(run.ReadRequest().has_measure());
  run.Write("measurement {}");
  ASSERT_TRUE(run.ReadRequest().has_run_action());

  first.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return stubs.Health() == HealthCheckResponse::NOT_SERVING; }));
  EXPECT_TRUE(Eventually([&] { return stubs.Think(kStartA).Finish() == "SHUTTING_DOWN"; }));
  run.Write(Succeeded(1, Set("paid", true)));
  ASSERT_TRUE(run.ReadRequest().has_measure());
  run.Write("measurement {}");
  EXPECT_TRUE(run.ReadRequest().result().success());
  EXPECT_EQ(run.Finish(), "OK");
  EXPECT_EQ(first.Wait(), 0) << first.Stderr();

  const Surefootd second(on_file_);
  EXPECT_TRUE(Stubs(second.address()).Get().state().at("paid").bool_value());
}

TEST_F(Lifecycle, SigtermEndsWatchesAndSearches) {
  Surefootd server;
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Endless", server::kEndless), "OK");
  const std::jthread watch([&] {
    EXPECT_EQ(stubs.Call("InstanceService.WatchInstance", "name: 'a'").reason, "SHUTTING_DOWN");
  });
  const std::jthread plan([&] {
    stubs.Call("PlannerService.Plan", absl::StrCat("instance: 'a' ", server::kEndlessOptions));
  });
  Thinking run = stubs.Think(absl::StrCat("start { instance: 'a' ", server::kEndlessOptions, " }"));
  ASSERT_TRUE(Eventually([&] {
    const std::string metrics = server.Scrape();
    return !stubs.Get().run_id().empty() &&
           absl::StrContains(
               metrics,
               R"(msg_sent_total{grpc_method="WatchInstance",grpc_service="surefoot.v1.InstanceService",grpc_type="server_stream"} 1)") &&
           absl::StrContains(
               metrics,
               R"(msg_received_total{grpc_method="Plan",grpc_service="surefoot.v1.PlannerService",grpc_type="server_stream"} 1)");
  }));
  server.Signal(SIGTERM);
  EXPECT_EQ(run.Finish(), "SHUTTING_DOWN");
  EXPECT_EQ(server.Wait(), 0) << server.Stderr();
}

TEST_F(Lifecycle, ASecondServerIsRefusedTheFileAndThePorts) {
  const Surefootd first(on_file_);
  const auto refusal = [](const Surefootd::Flags& flags) {
    Surefootd second(flags);
    EXPECT_EQ(second.address(), "");
    EXPECT_EQ(second.address().empty() ? second.Wait() : 0, 1);
    return second.Stderr();
  };
  EXPECT_THAT(refusal(on_file_), HasSubstr("another surefootd"));
  EXPECT_THAT(refusal({{"--listen", first.address()}}), HasSubstr("cannot listen"));
  EXPECT_THAT(refusal({{"--metrics-listen", first.metrics_address()}}),
              HasSubstr("cannot serve metrics"));
  EXPECT_EQ(Stubs(first.address()).Prepare("Shop", kShop), "OK");

  const Surefootd::Flags on_socket = {{"--listen", "unix:" + folder_ / "socket"}};
  const Surefootd local(on_socket);
  EXPECT_THAT(refusal(on_socket), HasSubstr("cannot listen"));
  EXPECT_EQ(Stubs(local.address()).Prepare("Shop", kShop), "OK");
}

TEST_F(Lifecycle, BadSettingsAreRefusedByName) {
  for (const auto& [flag, value] : Surefootd::Flags{{"--listen", "50051"},
                                                    {"--retention", "7 days"},
                                                    {"--max-runs", "0"},
                                                    {"--store", "file:x?mode=memory"},
                                                    {"--tokens-file", folder_ / "absent"},
                                                    {"--log-level", "loud"}}) {
    Surefootd server(Surefootd::Flags{{flag, value}});
    ASSERT_EQ(server.address(), "") << flag;
    EXPECT_EQ(server.Wait(), 2);
    EXPECT_THAT(server.Stderr(), HasSubstr(flag));
  }
  EXPECT_THAT(Surefootd({}, {"SUREFOOT_MAX_RUNS=many"}).Stderr(), HasSubstr("--max-runs"));
}

TEST_F(Lifecycle, AFullDiskGivesErrorsUntilThereIsRoomAgain) {
  Surefootd server(on_file_);
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Shop", kShop), "OK");
  const auto allow = [&](rlim_t bytes) {
    const rlimit limit{.rlim_cur = bytes, .rlim_max = RLIM_INFINITY};
    ASSERT_EQ(prlimit(server.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  const auto update = [&](int visits) {
    return stubs.Call("InstanceService.UpdateInstance", "name: 'a'" + Set("visits", visits)).reason;
  };

  allow(std::filesystem::file_size(folder_ / "store.db-wal") + 100'000);
  int acknowledged = 0;
  while (acknowledged < 1000 && update(acknowledged + 1) == "OK") ++acknowledged;
  EXPECT_EQ(update(-1), "STORE_UNAVAILABLE");
  EXPECT_EQ(stubs.Get().state().at("visits").int_value(), acknowledged);

  allow(RLIM_INFINITY);
  EXPECT_EQ(update(5000), "OK");
  server.Signal(SIGKILL);
  server.Wait();
  const Surefootd restarted(on_file_);
  EXPECT_EQ(Stubs(restarted.address()).Get().state().at("visits").int_value(), 5000);
}

// Otherwise an agent's answer could lie unread until its step had timed out.
TEST_F(Lifecycle, SocketsAreReadWhileTheStoreStalls) {
  const Surefootd server(on_file_);
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Shop", kShop), "OK");
  sqlite3* locker = nullptr;
  ASSERT_EQ(sqlite3_open((folder_ / "store.db").c_str(), &locker), SQLITE_OK);
  EXPECT_EQ(sqlite3_exec(locker, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), SQLITE_OK);
  EXPECT_TRUE(Eventually([&] {
    auto update = std::async(std::launch::async, [&] {
      return stubs.Call("InstanceService.UpdateInstance", "name: 'a'" + Set("visits", 1)).reason;
    });
    int answers = 0;
    while (update.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
      answers += stubs.Health() == HealthCheckResponse::SERVING ? 1 : 0;
    }
    EXPECT_EQ(update.get(), "STORE_UNAVAILABLE");
    return answers > 20;
  }));
  sqlite3_close(locker);
}

TEST_F(Lifecycle, AnEmptyVariableIsTheFlagWithAnEmptyValue) {
  for (const std::string name :
       {"STORE", "LISTEN", "TLS_CERT", "TLS_KEY", "TLS_CLIENT_CA", "TOKENS", "TOKENS_FILE",
        "RETENTION", "MAX_RUNS", "CACHE_SIZE", "LOG_LEVEL"}) {
    Process server({"timeout", "10", Surefootd::Built(), "--metrics-listen", ""},
                   {"SUREFOOT_" + name + "="});
    EXPECT_EQ(server.Wait(), 2) << name;
    EXPECT_THAT(server.Stderr(), HasSubstr("SUREFOOT_" + name + " is set and empty"));
  }
  const Process quiet({Surefootd::Built(), "--listen", "127.0.0.1:0", "--store", ":memory:"},
                      {"SUREFOOT_METRICS_LISTEN=", "SUREFOOT_STORE="});
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(quiet.Stderr(), "\n"); }));
  EXPECT_THAT(quiet.Stderr(), HasSubstr("listening"));
  EXPECT_THAT(quiet.Stderr(), ::testing::Not(HasSubstr("metrics_address")));
}

TEST_F(Lifecycle, TheFirstLogLineNamesTheStoreAndNoPassword) {
  const auto first_line = [](const Surefootd& server) {
    return server.Stderr().substr(0, server.Stderr().find('\n'));
  };
  EXPECT_THAT(first_line(Surefootd(on_file_)), HasSubstr(R"("store":")" + folder_ / "store.db"));
  const std::string absent = folder_ / "absent";
  const Surefootd failed(Surefootd::Flags{{"--store", "postgres://me:hunter@/db?host=" + absent}});
  EXPECT_THAT(first_line(failed), HasSubstr(R"("store":"postgres://me@)" + absent + "/db"));
  EXPECT_THAT(failed.Stderr(), ::testing::Not(HasSubstr("hunter")));
}

TEST_F(Lifecycle, ASecondSignalEndsItAtOnce) {
  Surefootd server(Surefootd::Flags{{"--shutdown-grace", "1h"}});
  Stubs stubs(server.address());
  ASSERT_EQ(stubs.Prepare("Shop", kShop), "OK");
  Thinking run = stubs.Think(kStartA);
  ASSERT_TRUE(run.ReadRequest().has_measure());
  run.Write("measurement {}");
  ASSERT_TRUE(run.ReadRequest().has_run_action());
  EXPECT_EQ(server.Fetch("/readyz"), "SERVING\n");
  server.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return server.Fetch("/readyz") == "NOT_SERVING\n"; }));
  EXPECT_EQ(server.Fetch("/livez"), "alive\n");
  server.Signal(SIGINT);
  EXPECT_EQ(server.Wait(), 128 + SIGINT);
}

}  // namespace
}  // namespace surefoot::testing
