// Each rule of the audit can fail: a sound history is spoilt in one place at a time.

#include "tests/crash/audit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/text_format.h"
#include "surefoot/v1/run_service.pb.h"
#include "tests/support/scratch_folder.h"

namespace surefoot::crash {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The server dies while the second body is out, and the agent repeats its request.
constexpr char kSoundLedger[] = R"(
stored update=2
start request=a replica=0
started run=A replay=0
body run=A step=1 action=charge key=A-1 order=1 seen=2 effect=1 replica=0
blow id=0 replica=1
answer
stored charge=1 measured=70
result run=A step=1 status=STEP_STATUS_EXECUTED output=x
body run=A step=2 action=charge key=A-2 order=2 seen=3 effect=1 replica=0
blow id=1 replica=0
closed reason=BROKEN
start request=a replica=1
started run=A replay=1
result run=A step=2 status=STEP_STATUS_IN_DOUBT output=
closed reason=OK
read charge=2 measured=70 update=3)";

constexpr char kSoundStore[] = R"(
runs {
  id: 'A'
  steps { step: 1 action: 'charge' idempotency_key: 'A-1' status: STEP_STATUS_EXECUTED output: 'x' }
  steps { step: 2 action: 'charge' idempotency_key: 'A-2' status: STEP_STATUS_EXECUTED resolved: true }
}
runs {
  id: 'B'
  steps { step: 1 action: 'ship' idempotency_key: 'B-1' status: STEP_STATUS_NOT_RUN }
  steps { step: 2 plan: 1 action: 'ship' idempotency_key: 'B-1' resolved: true status: STEP_STATUS_NOT_RUN }
})";

// Audits the history with `from` replaced, in the ledger and in the store.
Findings AuditWith(const char* from, const char* to) {
  std::vector<Entry> ledger;
  const std::string text = absl::StrReplaceAll(kSoundLedger, {{from, to}});
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ledger.push_back(Entry::Parse(line));
  }
  v1::ListRunsResponse store;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      absl::StrReplaceAll(kSoundStore, {{from, to}}), &store));
  Findings findings;
  Audit(ledger, std::vector(store.runs().begin(), store.runs().end()), findings);
  return findings;
}

struct Spoiling {
  const char* from;
  const char* to;
  const char* finding;
};

TEST(Audit, PassesASoundHistoryAndCountsOnlyTheKillThatHit) {
  const Findings findings = AuditWith("", "");
  EXPECT_TRUE(findings.clean());
  EXPECT_THAT(findings.hits, ElementsAre(1));
}

TEST(Audit, FindsWhatRanTwice) {
  for (const auto& [from, to, finding] : std::vector<Spoiling>{
           {"body run=A step=2", "body run=A step=1", "this dispatch ran before"},
           {"started run=A replay=0", "started run=A replay=1", "a replay dispatched"},
           {"body run=A step=2", "body run=A step=3", "no such dispatch"},
           {"key=A-2", "key=A-9", "no such dispatch"},
           {"order=2", "order=1", "dealt with before"},
           {"started run=A replay=1", "started run=B replay=0", "had a run already"},
           {"A-2", "A-1", "executed twice"},
       }) {
    EXPECT_THAT(AuditWith(from, to).twice, Contains(HasSubstr(finding))) << to;
  }
}

TEST(Audit, FindsWhatWasLost) {
  for (const auto& [from, to, finding] : std::vector<Spoiling>{
           {"id: 'A'", "id: 'C'", "no such run"},
           {"result run=A step=1", "result run=A step=3", "no such result"},
           {"output=x", "output=y", "result differs"},
           {"status=STEP_STATUS_EXECUTED", "status=STEP_STATUS_NOT_RUN", "result differs"},
           {"measured=70 update=3", "measured=60 update=3", "`measured` was 70"},
           {"update=3", "update=1", "`update` was 2"},
           {"seen=2", "seen=1", "missed an update"},
           {"seen=3", "seen=8", "missed an update"},
           {"order=2", "order=3", "skipped"},
           {"read charge=2", "read charge=1", "the store says 1"},
           {"seen=3 effect=1", "seen=3 effect=0", "is STEP_STATUS_EXECUTED"},
           {"EXECUTED resolved", "NOT_RUN resolved", "is STEP_STATUS_NOT_RUN"},
           {"EXECUTED resolved", "ACTION_FAILED resolved", "is STEP_STATUS_ACTION_FAILED"},
           {"STEP_STATUS_NOT_RUN", "STEP_STATUS_IN_DOUBT", "is STEP_STATUS_IN_DOUBT"},
           {"'B-1' resolved", "'B-2' resolved", "key was dropped"},
       }) {
    EXPECT_THAT(AuditWith(from, to).lost, Contains(HasSubstr(finding))) << to;
  }
}

TEST(Ledger, IgnoresAnEntryThatAKillCutShort) {
  const testing::ScratchFolder folder;
  Ledger ledger(folder.Write("ledger", "\nbody step=1;\nbody ste"));
  EXPECT_EQ(ledger.Entries().size(), 1);
  ledger.Write("answer");
  EXPECT_EQ(ledger.Entries().size(), 2);
  EXPECT_EQ(ledger.Last("body")->Int("step"), 1);
}

}  // namespace
}  // namespace surefoot::crash
