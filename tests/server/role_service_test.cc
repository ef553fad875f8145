#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "google/protobuf/text_format.h"
#include "planner/roles/diagnostics.h"
#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

using ::testing::HasSubstr;

std::string AsText(const google::protobuf::Message& message) {
  std::string text;
  EXPECT_TRUE(google::protobuf::TextFormat::PrintToString(message, &text));
  return text;
}

class RoleService : public ::testing::Test {
 protected:
  v1::StoredRole Stored(const std::string& request = "name: 'Shop'") {
    return rig_.Call<v1::GetRoleResponse>("GetRole", request).value().stored();
  }

  static std::string Shop(absl::string_view from, absl::string_view to) {
    return absl::StrReplaceAll(kShop, {{from, to}});
  }

  TestStore store_;
  Rig rig_{store_};
};

TEST_F(RoleService, OnlyAChangeMakesAVersion) {
  ASSERT_EQ(rig_.PutRole(kShop), "OK");
  ASSERT_EQ(rig_.PutRole(absl::StrCat("# A comment.\n", kShop)), "OK");
  EXPECT_EQ(Stored().version(), 1);

  ASSERT_EQ(rig_.PutRole(Shop("+= 1", "+= 2")), "OK");
  EXPECT_EQ(Stored().version(), 2);
  EXPECT_EQ(Stored("name: 'Shop' version: 1").role().actions(1).postcondition(), "visits += 1");
  EXPECT_EQ(rig_.Try("GetRole", "name: 'Shop' version: 3"), "ROLE_NOT_FOUND");
}

TEST_F(RoleService, APutCanRefuseToGoBack) {
  const std::string forward = "refuse_earlier: true";
  ASSERT_EQ(rig_.PutRole(kShop, forward), "OK");
  ASSERT_EQ(rig_.PutRole(Shop("+= 1", "+= 2"), forward), "OK");
  EXPECT_EQ(rig_.PutRole(kShop, forward), "ROLE_OUTDATED");
  EXPECT_EQ(rig_.PutRole(Shop("+= 1", "+= 3"), forward), "OK");
  EXPECT_EQ(Stored().version(), 3);

  ASSERT_EQ(rig_.PutRole(kShop), "OK");
  EXPECT_EQ(rig_.PutRole(kShop, forward), "OK");
  EXPECT_EQ(Stored().version(), 4);
}

TEST_F(RoleService, EtagsGuardPutAndDelete) {
  EXPECT_EQ(rig_.PutRole(kShop, "etag: 'x'"), "ETAG_MISMATCH");
  ASSERT_EQ(rig_.PutRole(kShop), "OK");
  const std::string first = "etag: '" + Stored().etag() + "'";
  EXPECT_EQ(rig_.PutRole(Shop("+= 1", "+= 2"), first), "OK");
  EXPECT_EQ(rig_.PutRole(Shop("+= 1", "+= 3"), first), "ETAG_MISMATCH");
  EXPECT_EQ(rig_.Try("DeleteRole", "name: 'Shop' " + first), "ETAG_MISMATCH");
}

TEST_F(RoleService, ABadRoleIsRefusedWithItsMistakesAndChangesNothing) {
  ASSERT_EQ(rig_.PutRole(kShop), "OK");
  const std::string bad = R"(role { name: 'Shop' goals { name: 'a' condition: 'nope' }
                                    goals { name: 'b' condition: '1 +' } })";
  const absl::Status refusal = rig_.Call<v1::PutRoleResponse>("PutRole", bad).status();
  EXPECT_EQ(ReasonOf(refusal), "INVALID_ROLE");
  EXPECT_THAT(std::string(refusal.message()), AllOf(HasSubstr("nope"), HasSubstr("goals[1]")));
  EXPECT_EQ(Stored().version(), 1);

  const v1::ValidateRoleResponse checked =
      *rig_.Call<v1::ValidateRoleResponse>("ValidateRole", bad);
  EXPECT_FALSE(checked.valid());
  EXPECT_EQ(checked.diagnostics_size(), 2);
  EXPECT_EQ(rig_.Try("Plan", bad), "INVALID_ROLE");
  EXPECT_EQ(rig_.Try("PutRole", ""), "INVALID_REQUEST");
}

TEST_F(RoleService, APddlProblemBecomesARoleAndAnInstance) {
  const std::string domain = R"pb(
    source {
      text: "(define (domain trip) (:predicates (at ?p) (road ?a ?b)) (:functions (toll ?a ?b) (paid))"
            "  (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))"
            "    :effect (and (not (at ?a)) (at ?b) (increase (paid) (toll ?a ?b)))))"
    })pb";
  const auto problem = [](const char* goal) {
    return absl::StrCat(R"( problem { filename: "p.pddl" text:
        "(define (problem p) (:domain trip) (:objects x y z) (:metric minimize (paid)) (:goal )",
                        goal, R"x()"
        "(:init (at x) (road x y) (road y z) (road x z) (= (paid) 0)"
        "  (= (toll x y) 1) (= (toll y z) 2) (= (toll x z) 9)))" })x");
  };
  auto read = *rig_.Call<v1::ValidateRoleResponse>("ValidateRole", domain + problem("(at z)"));
  ASSERT_TRUE(read.valid()) << read.DebugString();
  read.mutable_instance()->set_name("a");
  ASSERT_EQ(rig_.Try("PutRole", absl::StrCat("role {", AsText(read.role()), "}")), "OK");
  ASSERT_EQ(rig_.Try("CreateInstance", AsText(read.instance())), "OK");
  EXPECT_EQ(rig_.Call<v1::PlanResponse>("Plan", "instance: 'a'")->summary().cost(), 3);

  read = *rig_.Call<v1::ValidateRoleResponse>("ValidateRole", domain + problem("(at w)"));
  EXPECT_FALSE(read.valid() || read.has_instance());
  ASSERT_EQ(read.diagnostics_size(), 1);
  EXPECT_THAT(ToString(read.diagnostics(0)), AllOf(HasSubstr("p.pddl:1:"), HasSubstr("`w`")));
  EXPECT_EQ(rig_.Try("ValidateRole", problem("(at z)")), "INVALID_REQUEST");
}

TEST_F(RoleService, ARoleWithInstancesCannotBeDeleted) {
  rig_.Prepare(kShop);
  EXPECT_EQ(rig_.Try("DeleteRole", "name: 'Shop'"), "ROLE_IN_USE");
  ASSERT_EQ(rig_.Try("DeleteInstance", "name: 'a'"), "OK");
  EXPECT_EQ(rig_.Try("DeleteRole", "name: 'Shop'"), "OK");
  EXPECT_EQ(rig_.Try("CreateInstance", "role: 'Shop'"), "ROLE_NOT_FOUND");
  EXPECT_EQ(rig_.Try("DeleteRole", "name: 'Shop'"), "ROLE_NOT_FOUND");
}

// With 100 variables, a page of instances has too many values to be read at once.
TEST_F(RoleService, EveryPageOfInstancesIsCheckedAgainstANewVersion) {
  for (const int variables : {1, 100}) {
    const std::string role = absl::StrCat("R", variables);
    std::string state;
    std::string report;
    for (int i = 0; i < variables; ++i) {
      absl::StrAppend(&state, "v", i, ": 0, ");
      report += Set(absl::StrCat("v", i), 1);
    }
    const std::string head = absl::StrCat("{name: ", role, ", state: {", state);
    ASSERT_EQ(rig_.PutRole(head + "spare: 0}}"), "OK");
    for (int i = 100; i < 300; ++i) {
      rig_.Open("CreateInstance", absl::StrCat("name: '", role, "-", i, "' role: '", role, "'",
                                               report, i == 299 ? Set("spare", 7) : ""));
    }
    rig_.RunUntilIdle();
    EXPECT_EQ(rig_.PutRole(head + "}}"), "ROLE_INCOMPATIBLE");
    ASSERT_EQ(rig_.PutRole(head + "}}", "discard_state: true"), "OK");
    ASSERT_EQ(rig_.PutRole(head + "spare: 0}}"), "OK");
    EXPECT_THAT(rig_.StateOf(role + "-299"), HasSubstr("spare=0 v0=1"));
  }
}

TEST_F(RoleService, NewInitialValuesAreForNewInstances) {
  rig_.Prepare("{name: R, state: {n: 1, unset: {type: int}}}");
  ASSERT_EQ(rig_.PutRole("{name: R, state: {n: 2, unset: 2, added: 2}}"), "OK");
  ASSERT_EQ(rig_.PutRole("{name: R, state: {n: 3.5, unset: 3, added: 3}}"), "OK");
  ASSERT_EQ(rig_.Try("CreateInstance", "name: 'b' role: 'R'"), "OK");
  EXPECT_EQ(rig_.StateOf("a"), "added=2 n=1.0 unset=unknown");
  EXPECT_EQ(rig_.StateOf("b"), "added=3 n=3.5 unset=3");
}

TEST_F(RoleService, AVersionThatWouldLoseStateNeedsLeaveToDiscardIt) {
  constexpr char kMoods[] =
      "{name: R, state: {n: 0, mood: {values: [calm, angry, sad], initial: calm}}}";
  rig_.Prepare(kMoods);
  ASSERT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + Set("n", 4) + SetText("mood", "sad")), "OK");
  const auto changed = [&](absl::string_view from, absl::string_view to) {
    return absl::StrReplaceAll(kMoods, {{from, to}});
  };
  EXPECT_EQ(rig_.PutRole(changed("n: 0,", "")), "ROLE_INCOMPATIBLE");
  EXPECT_EQ(rig_.PutRole(changed("n: 0", "n: false")), "ROLE_INCOMPATIBLE");
  EXPECT_EQ(rig_.PutRole(changed(", sad", "")), "ROLE_INCOMPATIBLE");
  EXPECT_EQ(rig_.PutRole(changed(" angry,", "")), "OK");
  EXPECT_EQ(rig_.StateOf(), R"(mood="sad" n=4)");

  EXPECT_EQ(rig_.PutRole(changed("n: 0,", ""), "discard_state: true"), "OK");
  ASSERT_EQ(rig_.PutRole(kMoods), "OK");
  EXPECT_EQ(rig_.StateOf(), R"(mood="sad" n=0)");
}

TEST_F(RoleService, AVersionMustSuitTheInstancesOwnGoals) {
  ASSERT_EQ(rig_.PutRole("{name: R, state: {n: 0}}"), "OK");
  ASSERT_EQ(rig_.Try("CreateInstance", "role: 'R' goals { name: 'g' condition: 'n > 0' }"), "OK");
  EXPECT_EQ(rig_.PutRole("{name: R, state: {m: 0}}", "discard_state: true"), "ROLE_INCOMPATIBLE");
}

TEST_F(RoleService, ARunKeepsTheVersionThatItStartedWith) {
  rig_.Prepare(kShop);
  const auto run = rig_.Open("Think", kStartA);
  rig_.Step(*run);
  EXPECT_EQ(rig_.PutRole("{name: Shop}"), "ROLE_INCOMPATIBLE");
  ASSERT_EQ(
      rig_.PutRole(absl::StrReplaceAll(kShop, {{"precondition: approved", "precondition: open"},
                                               {"  paid: false", "  paid: false\n  open: false"}})),
      "OK");
  ASSERT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + Set("open", false) + Set("visits", 3)), "OK");

  const v1::ServiceMessage dispatch = rig_.Step(*run, "measurement {}").back();
  EXPECT_EQ(dispatch.run_action().action(), "charge");
  EXPECT_EQ(dispatch.changes().size(), 1);
  rig_.Step(*run, Succeeded(1, Set("paid", true)));
  const v1::ServiceMessage last = rig_.Step(*run, "measurement {}").back();
  EXPECT_TRUE(last.result().success());
  EXPECT_EQ(last.state_etag(), "") << "the agent has not heard of `open`";
  EXPECT_EQ(rig_.StateOf(), "approved=true open=false paid=true visits=3");
}

TEST_F(RoleService, AnAgentMayPutOnlyWhatIsThereAlready) {
  EXPECT_EQ(rig_.PutRole(kShop, "", Scope::kOperator), "PERMISSION_DENIED");
  ASSERT_EQ(rig_.PutRole(kShop), "OK");
  EXPECT_EQ(rig_.PutRole(kShop, "", Scope::kAgent), "OK");
  EXPECT_EQ(rig_.PutRole(Shop("external: true", "external: false"), "", Scope::kAgent),
            "PERMISSION_DENIED");
  EXPECT_EQ(rig_.Try("DeleteRole", "name: 'Shop'", Scope::kOperator), "PERMISSION_DENIED");
}

TEST_F(RoleService, ListsInPages) {
  for (const char* name : {"B", "C", "A"}) {
    ASSERT_EQ(rig_.PutRole(absl::StrCat("name: ", name)), "OK");
  }
  const auto first = *rig_.Call<v1::ListRolesResponse>("ListRoles", "page_size: 2");
  ASSERT_EQ(first.roles_size(), 2);
  EXPECT_EQ(first.roles(1).role().name(), "B");
  const auto second = *rig_.Call<v1::ListRolesResponse>(
      "ListRoles", "page_token: '" + first.next_page_token() + "'");
  ASSERT_EQ(second.roles_size(), 1);
  EXPECT_EQ(second.next_page_token(), "");
  EXPECT_EQ(rig_.Try("ListRoles", "page_token: 'nonsense'"), "INVALID_REQUEST");
  EXPECT_EQ(rig_.Try("ListRoles", "page_size: -1"), "INVALID_REQUEST");
}

}  // namespace
}  // namespace surefoot::server
