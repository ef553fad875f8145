// Plays each heavy use on fresh servers, and judges their memory and a bystander's waits.

#include <csignal>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/bench/service/heavy/scenes.h"

namespace surefoot::bench {
namespace {

constexpr absl::Duration kLongestWait = absl::Milliseconds(100);

// The terms of the sizing guide in docs/performance.md, in MB, at default settings.
constexpr double kWithFullCache = 150;
constexpr double kSearch = 537;
constexpr double kUnreadResponses = 134;
constexpr double kLargeRequests = 500;
constexpr double kLargestInstance = 150;

enum class Needs : uint8_t { kAnyStore, kSqlite, kReplicas };

struct Scene {
  const char* name;
  void (*play)(Trial&);
  double extra_mb = 0;  // The terms that it calls for, beside the first.
  Needs needs = Needs::kAnyStore;
  testing::Surefootd::Flags flags;
};

std::vector<Scene> Scenes() {
  return {
      {"own_objects", PlanWithOwnObjects},
      {"shared_objects", AddToSharedObjects},
      {"million_objects", UseAMillionObjects, kLargestInstance + kLargeRequests},
      {"long_object_names", AddLongNames, kLargestInstance + kLargeRequests},
      {"million_entries", UseAMillionEntries, kLargestInstance + kLargeRequests},
      {"long_names", FillWithLongNames, kLargestInstance + kLargeRequests},
      {"role_change", AddAnObjectToARole},
      {"narrowed_role", NarrowARole, kLargestInstance + kLargeRequests},
      {"nested_goal", AddATooHeavyGoal},
      {"long_plan", PlanALongPlan, kSearch},
      {"long_think", ThinkALongPlan, kSearch},
      {"huge_goal", PlanAHugeGoal, kSearch},
      {"long_strings", PlanLongStrings},
      {"given_steps", GiveWideSteps, kSearch},
      {"heavy_guard", CheckAHeavyGuard},
      {"brought_roles", PlanWithLargeRoles, kLargeRequests + 2 * kSearch},
      {"hard_searches", CallBesideHardSearches, 2 * kSearch},
      {"watchers", StopReadingWatches, kUnreadResponses},
      {"lagging_watchers", StopWatchesInTurn, kUnreadResponses + kLargeRequests},
      {"gzip", SendGzip},
      {"swollen_requests", SendSwollenRequests},
      {"large_update", UpdateManyEntries, kLargestInstance + kLargeRequests},
      {"many_updates", UpdateSideBySide, kLargestInstance + kLargeRequests},
      {"many_reads", ReadSideBySide, kLargestInstance + kLargeRequests + kUnreadResponses},
      {"middling_reads", ReadAMiddlingInstanceSideBySide},
      {"many_reports", ReportSideBySide, kLargestInstance + kLargeRequests},
      {"large_replay", ReplayALargeState, kLargestInstance + kLargeRequests},
      {"long_run", GetALongRun},
      {"large_roles", UseLargeRoles, kLargeRequests},
      {"aliases", ValidateAliases, kLargeRequests},
      {"largest_role", ValidateTheLargestRole, kLargeRequests},
      {"cancel_elsewhere", CancelElsewhere, 0, Needs::kReplicas},
      {"old_versions", PruneOldVersions, 0, Needs::kAnyStore, {{"--retention", "1s"}}},
      {"failed_commit", FailForAMoment, 0, Needs::kSqlite},
      {"full_disk", FillTheDisk, 0, Needs::kSqlite},
  };
}

bool CanPlay(const Scene& scene, const Settings& settings) {
  if (!settings.scene.empty() && settings.scene != scene.name) return false;
  if (scene.needs == Needs::kSqlite) return settings.store.empty();
  return scene.needs == Needs::kAnyStore || settings.replicas > 1;
}

// Empty if it passed.
std::string Verdict(const Trial::Outcome& outcome, double allowed_mb) {
  if (!outcome.failure.empty()) return outcome.failure.substr(0, 100);
  if (outcome.peak_mb > allowed_mb) return "more memory than the sizing guide allows";
  if (std::max(outcome.waits.read, outcome.waits.write) > kLongestWait) {
    return "the bystander waited";
  }
  return "";
}

}  // namespace

void MeasureHeavyUse(const Settings& settings) {
  // The servers inherit this, so that a write past their limit fails and does not end them.
  std::signal(SIGXFSZ, SIG_IGN);
  std::cout << "                     memory, MB      worst wait, ms\n"
               "                    peak allowed   read  write machine\n";
  int played = 0;
  int failed = 0;
  for (const Scene& scene : Scenes()) {
    if (!CanPlay(scene, settings)) continue;
    const double allowed_mb = kWithFullCache + scene.extra_mb;
    const Trial::Outcome outcome = Trial(settings, scene.flags).Play(scene.play);
    const std::string verdict = Verdict(outcome, allowed_mb);
    std::cout << absl::StrFormat("%-18s %5.0f %7.0f %6.0f %6.0f %7.0f   %s\n", scene.name,
                                 outcome.peak_mb, allowed_mb,
                                 absl::ToDoubleMilliseconds(outcome.waits.read),
                                 absl::ToDoubleMilliseconds(outcome.waits.write),
                                 absl::ToDoubleMilliseconds(outcome.waits.wake),
                                 verdict.empty() ? "ok" : "FAILED: " + verdict)
              << std::flush;
    ++played;
    if (!verdict.empty()) ++failed;
  }
  Require(played > 0, "there is no such scene for this store");
  Require(failed == 0, absl::StrCat(failed, " of ", played, " scenes failed"));
}

}  // namespace surefoot::bench
