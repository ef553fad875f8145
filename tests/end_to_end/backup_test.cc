// `surefootd backup` and `surefootd restore`, on SQLite.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>

#include "tests/end_to_end/stubs.h"
#include "tests/server/roles.h"

namespace surefoot::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Backup : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(stubs_.Prepare("Shop", server::kShop), "OK");
    SetVisits(3);
  }

  void SetVisits(int visits) {
    const std::string request = "name: 'a'" + server::Set("visits", visits);
    ASSERT_EQ(stubs_.Call("InstanceService.UpdateInstance", request).reason, "OK");
  }

  // Runs `surefootd ARGUMENTS` in the folder, and returns its status and what it said.
  std::string Run(const std::string& arguments) const {
    Process shell({"sh", "-c", "cd $0 && exec $1 " + arguments, folder_ / "", Surefootd::Built()});
    const int status = shell.Wait();
    return std::to_string(status) + " " + shell.Stderr();
  }

  int64_t VisitsIn(const std::string& store) const {
    const Surefootd server(Surefootd::Flags{{"--store", folder_ / store}});
    return Stubs(server.address()).Get().state().at("visits").int_value();
  }

  ScratchFolder folder_;
  Surefootd live_{Surefootd::Flags{{"--store", folder_ / "surefoot.db"}}};
  Stubs stubs_{live_.address()};
};

TEST_F(Backup, IsTakenWhileServingAndAgainUnderTheSameName) {
  ASSERT_THAT(Run("backup saved.db"), StartsWith("0 Copied"));
  SetVisits(4);
  ASSERT_THAT(Run("backup saved.db"), StartsWith("0 Copied"));
  SetVisits(5);
  ASSERT_THAT(Run("restore saved.db --store new.db"), StartsWith("0 Copied"));
  EXPECT_EQ(VisitsIn("new.db"), 4);
}

TEST_F(Backup, PassesThroughAPipe) {
  ASSERT_THAT(Run("backup - | $1 --store new.db restore -"), StartsWith("0 Copied"));
  EXPECT_EQ(VisitsIn("new.db"), 3);
}

TEST_F(Backup, FindsAStoreWhoseNameEndsInALineBreak) {
  EXPECT_THAT(Run("backup saved.db --store 'surefoot.db\n'"), StartsWith("0 Copied"));
}

TEST_F(Backup, ReplacesAStoreOnlyIfToldAndOnlyOnceItsServerIsGone) {
  ASSERT_THAT(Run("backup saved.db"), StartsWith("0 "));
  SetVisits(4);
  EXPECT_THAT(Run("restore saved.db"), AllOf(StartsWith("1 "), HasSubstr("add --replace")));
  EXPECT_THAT(Run("restore saved.db --replace"), HasSubstr("another surefootd has this file open"));
  EXPECT_THAT(Run("restore surefoot.db --store new.db"), HasSubstr("another surefootd"));
  live_.Signal(SIGKILL);  // That leaves its log behind.
  live_.Wait();
  ASSERT_THAT(Run("restore saved.db --replace"), StartsWith("0 "));
  EXPECT_EQ(VisitsIn("surefoot.db"), 3);
}

TEST_F(Backup, AMistakeIsNamedAndCostsNothing) {
  ASSERT_THAT(Run("backup saved.db"), StartsWith("0 "));
  const std::string saved = ReadFile(folder_ / "saved.db");
  std::ofstream(folder_ / "cut.db") << saved.substr(0, saved.size() / 2);
  std::ofstream(folder_ / "nicked.db") << saved.substr(0, saved.size() - 1);
  std::ofstream(folder_ / "empty.db").close();
  for (const auto& [arguments, cause] : std::map<std::string, std::string>{
           {"backup saved.db --store absent.db", "absent.db: No such file"},
           {"backup saved.db --store empty.db", "it is empty"},
           {"backup saved.db --store :memory:", "in memory"},
           {"backup surefoot.db", "is a store"},
           {"backup nowhere/saved.db", "nowhere: No such file"},
           {"backup - >/dev/full", "standard output"},
           {"restore cut.db --store new.db", "malformed"},
           {"restore - --store new.db <nicked.db", "cut short"},
           {"restore saved.db --store saved.db --replace", "the same file"},
           {"restore postgres://me:hunter@/db --store new.db", "FILE: give a file"},
           {"restore empty.db --store new.db", "it is empty"},
           {"restore - --store new.db <empty.db", "standard input is empty"}}) {
    EXPECT_THAT(Run(arguments), AllOf(::testing::Not(StartsWith("0 ")), HasSubstr(cause)));
  }
  EXPECT_EQ(ReadFile(folder_ / "saved.db"), saved);
  for (const auto& file : std::filesystem::directory_iterator(folder_ / "")) {
    EXPECT_THAT(file.path().filename().string(),
                ::testing::Not(::testing::MatchesRegex("absent.db|new.db|.*partial.*")));
  }
}

TEST_F(Backup, RootRestoresForTheOwnerOfTheFolder) {
  if (geteuid() != 0) GTEST_SKIP() << "it needs root";
  constexpr uid_t kServiceUser = 10001;
  std::filesystem::create_directory(folder_ / "data");
  ASSERT_EQ(chown((folder_ / "data").c_str(), kServiceUser, kServiceUser), 0);
  ASSERT_THAT(Run("backup - | $1 restore - --store data/new.db"), StartsWith("0 "));
  for (const char* name : {"data/new.db", "data/new.db-lock"}) {
    struct stat file = {};
    ASSERT_EQ(stat((folder_ / name).c_str(), &file), 0);
    EXPECT_EQ(file.st_uid, kServiceUser) << name;
    EXPECT_EQ(file.st_mode & 0777U, 0600U) << name;
  }
}

}  // namespace
}  // namespace surefoot::testing
