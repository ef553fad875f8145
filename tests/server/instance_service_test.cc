#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

using ::testing::ElementsAre;

class InstanceService : public ::testing::Test {
 protected:
  InstanceService() { rig_.Prepare(kShop); }

  std::string Update(const std::string& request, Scope scope = Scope::kAdmin) {
    return rig_.Try("UpdateInstance", "name: 'a' " + request, scope);
  }

  static v1::WatchInstanceResponse NextOf(FakeRpc& watch) {
    const auto taken = watch.Take();
    return taken ? static_cast<v1::WatchInstanceResponse&>(*taken) : v1::WatchInstanceResponse();
  }

  TestStore store_;
  Rig rig_{store_};
};

TEST_F(InstanceService, AReportIsAppliedWholeOrNotAtAll) {
  EXPECT_EQ(Update(Set("visits", 1) + Set("payed", true)), "INVALID_REPORT");
  EXPECT_EQ(Update(Set("visits", 1) + Set("paid", 1)), "INVALID_REPORT");
  EXPECT_EQ(Update("state { key: 'visits' value { double_value: 1.5 } }"), "INVALID_REPORT");
  EXPECT_EQ(Update("state { key: 'visits' value { double_value: nan } }"), "INVALID_REPORT");
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=false visits=0");
}

TEST_F(InstanceService, ValuesSurviveARestartExactly) {
  ASSERT_EQ(Update(R"(state { key: 'visits' value { int_value: 9007199254740993 } }
                      state { key: 'paid' value {} })"),
            "OK");
  Rig restarted(store_);
  EXPECT_EQ(restarted.StateOf(), "approved=true paid=unknown visits=9007199254740993");
  EXPECT_EQ(restarted.Get().etag(), rig_.Get().etag());
}

TEST_F(InstanceService, AnEtagGuardsAgainstLostUpdates) {
  const std::string etag = "etag: '" + rig_.Get().etag() + "'";
  EXPECT_EQ(Update(etag + Set("visits", 0)), "OK") << "which changes nothing";
  EXPECT_EQ(Update(etag + Set("visits", 1)), "OK");
  EXPECT_EQ(Update(etag + Set("visits", 2)), "ETAG_MISMATCH");
  ASSERT_EQ(rig_.Try("DeleteInstance", "name: 'a'"), "OK");
  ASSERT_EQ(rig_.Try("CreateInstance", "name: 'a' role: 'Shop'"), "OK");
  EXPECT_EQ(rig_.Try("DeleteInstance", "name: 'a' " + etag), "ETAG_MISMATCH");
}

TEST_F(InstanceService, AnAgentThatIsUpToDateIsNotSentTheState) {
  ASSERT_EQ(Update(Set("paid", true)), "OK");
  const auto run_from = [&](const std::string& etag) {
    return rig_.Step(*rig_.Open("Think", "start { instance: 'a' state_etag: '" + etag + "' }"));
  };
  const std::string etag = run_from("").back().state_etag();
  EXPECT_EQ(run_from(etag).front().changes().size(), 0);
  ASSERT_EQ(Update(Set("visits", 1)), "OK");
  EXPECT_EQ(run_from(etag).front().changes().size(), 3);
}

TEST_F(InstanceService, ACreateCanBeRetried) {
  const auto create = [&](const std::string& request) {
    return rig_.Call<v1::CreateInstanceResponse>("CreateInstance", "role: 'Shop' " + request);
  };
  EXPECT_EQ(create("request_id: 'r'")->instance().etag(),
            create("request_id: 'r'")->instance().etag());
  EXPECT_NE(create("")->instance().name(), create("")->instance().name());
  EXPECT_EQ(ReasonOf(create("name: 'a'").status()), "INSTANCE_EXISTS");
  EXPECT_EQ(ReasonOf(create("name: 'a' request_id: 'r'").status()), "INSTANCE_EXISTS");
}

TEST_F(InstanceService, NamesAreOnlyText) {
  ASSERT_EQ(
      rig_.Try("CreateInstance", R"(role: 'Shop' name: "é'); DROP TABLE heads; -- $1 {now}")"),
      "OK");
  EXPECT_EQ(rig_.Call<v1::ListInstancesResponse>("ListInstances", "")->instances(1).name(),
            "é'); DROP TABLE heads; -- $1 {now}");
  EXPECT_EQ(rig_.Try("CreateInstance", R"(role: 'Shop' name: "a\000b")"), "INVALID_REQUEST");
  EXPECT_EQ(rig_.Try("GetInstance", "name: '" + std::string(257, 'a') + "'"), "LIMIT_EXCEEDED");
}

TEST_F(InstanceService, OnlyAnOperatorSetsExternalVariables) {
  EXPECT_EQ(Update(Set("visits", 1), Scope::kRead), "PERMISSION_DENIED");
  EXPECT_EQ(Update(Set("visits", 1), Scope::kAgent), "OK");
  EXPECT_EQ(Update(Set("approved", false), Scope::kAgent), "PERMISSION_DENIED");
  EXPECT_EQ(rig_.Try("CreateInstance", "role: 'Shop'" + Set("approved", true), Scope::kAgent),
            "PERMISSION_DENIED");
  EXPECT_EQ(rig_.Try("DeleteInstance", "name: 'a'", Scope::kAgent), "PERMISSION_DENIED");
  EXPECT_EQ(Update(Set("approved", false), Scope::kOperator), "OK");
}

TEST_F(InstanceService, PlanChangesNothing) {
  const auto verdict = [&](const std::string& request) {
    return rig_.Call<v1::PlanResponse>("Plan", request, Scope::kRead)->summary().goals(0).verdict();
  };
  EXPECT_EQ(verdict("instance: 'a'" + Set("approved", false)), v1::VERDICT_UNREACHABLE);
  EXPECT_EQ(verdict("instance: 'a'"), v1::VERDICT_PLANNED);
  EXPECT_EQ(verdict("role_name: 'Shop'" + Set("paid", true)), v1::VERDICT_ALREADY_HOLDS);
  EXPECT_EQ(verdict("instance: 'a' options { goals { name: 'g' condition: 'visits == 0' } }"),
            v1::VERDICT_ALREADY_HOLDS);
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=false visits=0");
  EXPECT_EQ(rig_.Try("Plan", ""), "INVALID_REQUEST");
}

TEST_F(InstanceService, AnInstancesGoalsReplaceTheRoles) {
  ASSERT_EQ(rig_.Try("CreateInstance",
                     "name: 'b' role: 'Shop' goals { name: 'g' condition: 'visits == 2' }"),
            "OK");
  EXPECT_EQ(rig_.Call<v1::PlanResponse>("Plan", "instance: 'b'")->summary().cost(), 2);
  EXPECT_EQ(rig_.Try("CreateInstance", "role: 'Shop' goals { name: 'g' condition: 'visit' }"),
            "INVALID_ROLE");
}

TEST_F(InstanceService, AWatchGetsTheStateThenChangesThenTheEnd) {
  const auto watch = rig_.Open("WatchInstance", "name: 'a'");
  rig_.RunUntilIdle();
  EXPECT_EQ(NextOf(*watch).state().size(), 3);

  const auto run = rig_.Open("ExecuteViaHandle", kStartA);
  rig_.Step(*run);
  EXPECT_EQ(watch->Take(), nullptr) << "a dispatch changes no state";
  rig_.Step(*run, Succeeded(1, Set("paid", true)));
  const v1::WatchInstanceResponse change = NextOf(*watch);
  EXPECT_EQ(change.state().size(), 1);
  EXPECT_EQ(change.etag(), rig_.Get().etag());

  ASSERT_EQ(rig_.Try("DeleteInstance", "name: 'a'"), "OK");
  EXPECT_EQ(ReasonOf(watch->status()), "INSTANCE_NOT_FOUND");
}

TEST_F(InstanceService, ASlowWatcherGetsChangesMerged) {
  const auto watch = rig_.Open("WatchInstance", "name: 'a'");
  watch->Pause(true);
  for (int i = 1; i <= 20; ++i) ASSERT_EQ(Update(Set("visits", i)), "OK");
  watch->Pause(false);
  rig_.RunUntilIdle();
  EXPECT_EQ(NextOf(*watch).state().at("visits").int_value(), 0);
  EXPECT_EQ(NextOf(*watch).state().at("visits").int_value(), 20);
  EXPECT_EQ(watch->Take(), nullptr);
}

TEST_F(InstanceService, ListsRunsNewestFirstInPages) {
  ASSERT_EQ(rig_.Try("CreateInstance", "name: 'b' role: 'Shop'"), "OK");
  for (const char* id : {"a1", "b2", "a3", "a4"}) {
    const std::string start = absl::StrCat("start { steps {} instance: '", std::string(1, *id),
                                           "' request_id: '", id, "' }");
    ASSERT_EQ(rig_.Try("Think", start), "OK");
  }
  std::vector<std::string> listed;
  std::string token;
  do {
    const auto page = *rig_.Call<v1::ListRunsResponse>(
        "ListRuns", "instance: 'a' page_size: 2 page_token: '" + token + "'");
    for (const v1::Run& run : page.runs()) listed.push_back(run.request_id());
    token = page.next_page_token();
  } while (!token.empty());
  EXPECT_THAT(listed, ElementsAre("a4", "a3", "a1"));
}

TEST(InstanceCache, NothingDependsOnIt) {
  TestStore store;
  Rig rig(store, {.cache_size = 0});
  rig.Prepare(kShop);
  const auto run = rig.Open("ExecuteViaHandle", kStartA);
  rig.Step(*run);
  ASSERT_EQ(rig.Try("UpdateInstance", "name: 'a'" + Set("visits", 1)), "OK");
  EXPECT_TRUE(rig.Step(*run, Succeeded(1, Set("paid", true))).back().result().success());
  EXPECT_EQ(rig.StateOf(), "approved=true paid=true visits=1");
}

}  // namespace
}  // namespace surefoot::server
