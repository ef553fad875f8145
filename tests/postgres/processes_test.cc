// Real servers that share the database.

#include <array>
#include <future>

#include "surefoot/v1/instance_service.grpc.pb.h"
#include "tests/end_to_end/stubs.h"
#include "tests/postgres/fixture.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

using testing::Stubs;
using testing::Surefootd;

class Watcher {
 public:
  explicit Watcher(const Stubs& stubs)
      : context_(stubs.NewContext()),
        stream_(v1::InstanceService::NewStub(stubs.channel())
                    ->WatchInstance(context_.get(),
                                    testing::FromText<v1::WatchInstanceRequest>("name: 'a'"))) {}

  // Reads until the variable has the value, or the call ends.
  bool Sees(const std::string& name, int64_t value) {
    for (v1::WatchInstanceResponse change; stream_->Read(&change);) {
      if (change.state().contains(name) && change.state().at(name).int_value() == value) {
        return true;
      }
    }
    return false;
  }

 private:
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReader<v1::WatchInstanceResponse>> stream_;
};

class Processes : public WithPostgres {
 protected:
  // They start together, on the empty schema.
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(WithPostgres::SetUp());
    const auto start = [&] {
      return std::make_unique<Surefootd>(
          Surefootd::Flags{{"--store", store_.url()}, {"--lease", "1m"}});
    };
    for (auto& started :
         std::array{std::async(std::launch::async, start), std::async(std::launch::async, start),
                    std::async(std::launch::async, start)}) {
      const Surefootd& server = *servers_.emplace_back(started.get());
      ASSERT_NE(server.address(), "") << server.Stderr();
      stubs_.emplace_back(server.address());
    }
    ASSERT_EQ(stubs_[0].Prepare("Shop", kShop), "OK");
  }

  std::string Update(int replica, const std::string& state) {
    return stubs_[replica].Call("InstanceService.UpdateInstance", "name: 'a'" + state).reason;
  }

  std::vector<std::unique_ptr<Surefootd>> servers_;
  std::vector<Stubs> stubs_;
};

TEST_F(Processes, AWatchFollowsUpdatesAndRoleChangesMadeElsewhere) {
  Watcher watcher(stubs_[0]);
  ASSERT_TRUE(watcher.Sees("visits", 0));
  ASSERT_EQ(Update(1, Set("visits", 7)), "OK");
  EXPECT_TRUE(watcher.Sees("visits", 7));

  EXPECT_EQ(Update(1, Set("stock", 4)), "INVALID_REPORT");
  ASSERT_EQ(stubs_[2]
                .Call("RoleService.PutRole",
                      "source { text: '{name: Shop, state: {visits: 0, stock: 3}}' }")
                .reason,
            "OK");
  EXPECT_TRUE(watcher.Sees("stock", 3));
  EXPECT_EQ(Update(1, Set("stock", 4)), "OK");
  EXPECT_TRUE(watcher.Sees("stock", 4));
}

TEST_F(Processes, ARunOutlivesARestartOfTheDatabase) {
  testing::Thinking run = stubs_[0].Think(kStartA);
  ASSERT_TRUE(run.ReadRequest().has_measure());
  run.Write("measurement {}");
  ASSERT_TRUE(run.ReadRequest().has_run_action());

  Control({"restart_postgres"});
  ASSERT_TRUE(testing::Eventually([&] { return Update(0, Set("visits", 1)) == "OK"; }));
  run.Write(Succeeded(1, Set("paid", true)));
  ASSERT_TRUE(run.ReadRequest().has_measure());
  run.Write("measurement {}");
  EXPECT_TRUE(run.ReadRequest().result().success());
  EXPECT_TRUE(testing::Eventually([&] { return Update(1, Set("visits", 2)) == "OK"; }));
  EXPECT_TRUE(stubs_[1].Get().state().at("paid").bool_value());
}

}  // namespace
}  // namespace surefoot::server
