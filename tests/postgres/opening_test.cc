// URLs, settings and migrations.

#include <fstream>
#include <latch>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/store/open.h"
#include "server/store/schema.h"
#include "tests/postgres/fixture.h"

namespace surefoot::server {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;

class Opening : public WithPostgres {
 protected:
  static std::string Refusal(const std::string& url) {
    return std::string(OpenStore(url).status().message());
  }

  // `setting` is as in `name%3Dvalue`.
  std::string WithDefault(const char* setting) const {
    return absl::StrCat(store_.url(), "%20-c", setting);
  }
};

TEST_F(Opening, ReplicasThatStartTogetherMigrateOnce) {
  std::vector<Migration> migrations(Migrations().begin(), Migrations().end());
  migrations.push_back({"SELECT pg_sleep(0.5)"});  // Longer than a lock is otherwise waited for.
  std::vector<absl::Status> results(8);
  {
    std::latch connected(std::ssize(results));
    std::vector<std::jthread> replicas;
    replicas.reserve(results.size());
    for (absl::Status& result : results) {
      replicas.emplace_back([&] {
        const auto database = Connect({.lock = kSoon});
        connected.arrive_and_wait();
        result = Migrate(*database, migrations);
      });
    }
  }
  EXPECT_THAT(results, Each(absl::OkStatus()));
  EXPECT_EQ(Ask(*Connect(), "SELECT string_agg(CAST(version AS TEXT), ',') FROM surefoot_schema"),
            absl::StrCat(migrations.size()));
}

TEST_F(Opening, ANewerSchemaIsRefusedUntouched) {
  ASSERT_EQ(Refusal(store_.url()), "");
  const auto database = Connect();
  const std::string row_version =
      Ask(*database, "UPDATE surefoot_schema SET version = 1000 RETURNING CAST(xmin AS TEXT)");
  EXPECT_THAT(Refusal(store_.url()), HasSubstr("a newer Surefoot"));
  EXPECT_EQ(Ask(*database, "SELECT CAST(xmin AS TEXT) FROM surefoot_schema"), row_version);
}

TEST_F(Opening, AnotherProgramsSchemaIsRefusedUntouched) {
  const auto database = Connect();
  ASSERT_EQ(Ask(*database, "CREATE TABLE recipes ()"), "");
  EXPECT_THAT(Refusal(store_.url()), HasSubstr("another program's"));
  EXPECT_EQ(Ask(*database, "SELECT string_agg(name, ',') FROM ({tables}) AS t"), "recipes");
}

TEST_F(Opening, EveryTableCanBePublished) {
  const auto database = Connect();
  ASSERT_EQ(Ask(*database, "CREATE PUBLICATION everything FOR ALL TABLES"), "");
  EXPECT_EQ(Refusal(store_.url()), "");
  EXPECT_EQ(Ask(*database, R"(SELECT string_agg(relname, ',') FROM pg_class c
      WHERE relkind = 'r' AND relnamespace = CAST(current_schema() AS regnamespace)
        AND NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = c.oid AND indisprimary))"),
            "");
  EXPECT_EQ(Ask(*database, "DROP PUBLICATION everything"), "");
}

TEST_F(Opening, ASchemaThatDoesNotExistIsNamedAsTheCause) {
  EXPECT_THAT(Refusal(WithDefault("search_path%3Dabsent")),
              HasSubstr("no schema in its search_path"));
}

TEST_F(Opening, DefaultsThatWouldBreakAGuaranteeAreOverridden) {
  const auto level = [&](const char* setting) {
    return Ask(*OpenStore(WithDefault(setting)).value(), "SHOW synchronous_commit");
  };
  EXPECT_EQ(level("synchronous_commit%3Doff"), "on");
  EXPECT_EQ(level("synchronous_commit%3Dremote_apply"), "remote_apply");
  EXPECT_EQ(Ask(*OpenStore(WithDefault("default_transaction_isolation%3Dserializable")).value(),
                "SHOW transaction_isolation"),
            "read committed");
  EXPECT_EQ(Ask(*OpenStore(store_.url() + "&client_encoding=LATIN1").value(), "SELECT chr(233)"),
            "é");
}

TEST_F(Opening, AnotherEncodingIsRefused) {
  const auto database = Connect();
  ASSERT_EQ(Ask(*database, R"(CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0
                              LOCALE_PROVIDER libc)"),
            "");
  EXPECT_THAT(Refusal(store_.url() + "&dbname=latin"), HasSubstr("encoding is LATIN1"));
  EXPECT_EQ(Ask(*database, "DROP DATABASE latin WITH (FORCE)"), "");
}

TEST_F(Opening, AStandbyIsRefusedUntilItIsPromoted) {
  const auto earlier = Connect();
  std::ofstream(DataFolder() + "standby.signal").close();
  Control({"restart_postgres", "fast"});
  EXPECT_THAT(Refusal(store_.url() + "&target_session_attrs=any"), HasSubstr("not a standby"));
  const auto answers = [&](const char* text) {
    return testing::Eventually(
        [&] { return absl::StrContains(Ask(*earlier, "SELECT 'ok'"), text); });
  };
  EXPECT_TRUE(answers("not a standby"));
  Control({"postgres_control", "promote"});
  EXPECT_TRUE(answers("ok"));
}

TEST_F(Opening, APasswordWorksAndIsNeverShown) {
  const auto database = Connect();
  ASSERT_EQ(Ask(*database, "CREATE USER guarded SUPERUSER PASSWORD 'hunter@/?2'"), "");
  std::ofstream(DataFolder() + "pg_hba.conf") << "local all guarded scram-sha-256\n"
                                                 "local all all trust\n";
  Control({"restart_postgres", "fast"});
  const auto as = [&](const char* user) {
    return absl::StrReplaceAll(store_.url(), {{"surefoot@", user}});
  };
  EXPECT_EQ(Refusal(as("guarded:hunter%40%2F%3F2@") + "\r\n"), "");

  const auto says = [](const char* cause) {
    return AllOf(HasSubstr(cause), Not(HasSubstr("hunter")), Not(HasSubstr("\n")));
  };
  EXPECT_THAT(Refusal(as("guarded:hunter3@")), says("password authentication failed"));
  for (const char* mistake : {"guarded:hunter%zz@", "guarded:x@hunter@", "guarded:1/hunter@",
                              "guarded:hunter@[", "guarded:hunter", "?password=a@hunter"}) {
    EXPECT_THAT(Refusal(as(mistake)), says("its URL is not")) << mistake;
  }
  EXPECT_THAT(Refusal(store_.url() + "&password=a&hunter=2"), says("its URL is not"));
  EXPECT_THAT(Refusal("dbname=a password=hunter"), says("starts with postgres://"));
  EXPECT_THAT(Refusal("postgress://guarded:hunter@/a"), says("starts with postgres://"));
}

}  // namespace
}  // namespace surefoot::server
