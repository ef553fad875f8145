// planner_bench [FOLDER [GPGOAP]] prints the planner's tables in docs/performance.md.

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "planner/semantics/evaluate.h"
#include "tests/bench/planner/gpgoap.h"
#include "tests/search/example.h"
#include "tests/search/generated_roles.h"

namespace surefoot {
namespace {

using absl::PrintF;

constexpr int kRounds = 9;

double CpuSeconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

// Times a job in rounds of some milliseconds each, which may alternate with another job's.
class Stopwatch {
 public:
  void Round(absl::FunctionRef<void()> job) {
    for (;; repeats_ *= 2) {
      const double start = CpuSeconds();
      for (int i = 0; i < repeats_; ++i) job();
      const double elapsed = CpuSeconds() - start;
      if (elapsed > 0.005) return rounds_.push_back(elapsed / repeats_);
    }
  }
  double MedianMicroseconds() {
    std::ranges::sort(rounds_);
    return rounds_[rounds_.size() / 2] * 1e6;
  }

 private:
  int repeats_ = 1;
  std::vector<double> rounds_;
};

double Microseconds(absl::FunctionRef<void()> job) {
  Stopwatch watch;
  for (int round = 0; round < kRounds; ++round) watch.Round(job);
  return watch.MedianMicroseconds();
}

Plan PlanFor(const Example& role) { return role.planner().MakePlan(role.state()).value(); }

// Returns how many times faster than the peer the role is planned, or 0.
double CompareRole(const std::filesystem::path& file, const std::string& library) {
  std::stringstream text;
  text << std::ifstream(file).rdbuf();
  const Example role(text.str());
  const Plan plan = PlanFor(role);
  const auto peer = library.empty() ? nullptr : Gpgoap::Load(library, role.state());
  const int peer_cost = peer ? peer->MakePlan() : -1;
  Stopwatch ours;
  Stopwatch theirs;
  for (int round = 0; round < kRounds; ++round) {
    ours.Round([&] { role.planner().MakePlan(role.state()).IgnoreError(); });
    if (peer_cost >= 0) theirs.Round([&] { peer->MakePlan(); });
  }
  PrintF("| %s | %g | %s | %.2f |", file.stem().string(), plan.cost, plan.optimal ? "yes" : "no",
         ours.MedianMicroseconds());
  if (peer_cost < 0) {
    PrintF(" %s | | |\n", peer ? "fails" : "");
    return 0;
  }
  const double ratio = theirs.MedianMicroseconds() / ours.MedianMicroseconds();
  PrintF(" %d | %.2f | %.2f |\n", peer_cost, theirs.MedianMicroseconds(), ratio);
  return role.world().role().actions.size() >= 16 ? ratio : 0;
}

void CompareFolder(const std::string& folder, const std::string& library) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".yaml") files.insert(entry.path());
  }
  PrintF("| Role | Cost | Proven least | µs | GPGOAP's cost | GPGOAP, µs | Times faster |\n");
  PrintF("|---|--:|---|--:|--:|--:|--:|\n");
  double logs = 0;
  int count = 0;
  for (const std::filesystem::path& file : files) {
    if (const double ratio = CompareRole(file, library); ratio > 0) {
      logs += std::log(ratio);
      ++count;
    }
  }
  if (count > 0) {
    PrintF("\nGeometric mean over the %d roles of 16 or more actions that GPGOAP solves: %.1f\n\n",
           count, std::exp(logs / count));
  }
}

void TimeGenerated(const std::string& name, const std::string& yaml) {
  const Example role(yaml);
  const double start = CpuSeconds();
  const Plan plan = PlanFor(role);
  const double first = (CpuSeconds() - start) * 1e6;
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(plan.goals, verdict, &GoalVerdict::verdict);
  };
  PrintF("| %s | %d | %d | %s | %d of %d | %.0f | %.1f | %.1f |\n", name,
         role.world().role().actions.size(), plan.steps.size(), plan.optimal ? "yes" : "no",
         plan.goals.size() - count(Verdict::kLimitReached), plan.goals.size(), first,
         Microseconds([&] { PlanFor(role); }),
         Microseconds([&] { PlanAndExplain(role.planner(), role.state()).IgnoreError(); }));
}

// Plans again after each step of the first plan, as a served role that replans would. Each state
// is planned twice, and only the first time can include compiling.
void TimeReplanning(int rooms, int items, Strategy strategy) {
  const Example role(Warehouse(rooms, items));
  const PlanQuery query = {.strategy = strategy};
  const Plan plan = role.planner().MakePlan(role.state(), query).value();
  State state = role.state();
  std::array<double, 2> seconds = {};
  for (const PlannedStep& step : plan.steps) {
    state.Apply(Predict(step.call, state));
    for (double& total : seconds) {
      const double start = CpuSeconds();
      role.planner().MakePlan(state, query).IgnoreError();
      total += CpuSeconds() - start;
    }
  }
  const auto steps = static_cast<double>(plan.steps.size());
  PrintF("| %d rooms, %d items | %s | %d | %.0f | %.0f |\n", rooms, items,
         strategy == Strategy::kFast ? "`FAST`" : "`AUTO`", plan.steps.size(),
         seconds[0] / steps * 1e6, seconds[1] / steps * 1e6);
}

// How long after its deadline a search that has grown for `seconds` returns.
void TimeStopping(double seconds) {
  const Example role(kEndlessCounter);
  const double deadline = CpuSeconds() + seconds;
  const auto interrupt = [&](int64_t) {
    return CpuSeconds() > deadline ? Limit::kTime : Limit::kNone;
  };
  const v1::Plan plan = role.Explain({.effort = INT64_MAX / 2}, {.interrupt = interrupt});
  PrintF("A search of %d states ended %.2f ms after its deadline (%s).\n", plan.stats().expanded(),
         (CpuSeconds() - deadline) * 1e3, v1::Limit_Name(plan.goals(0).limit()));
}

void TimeGeneratedRoles() {
  PrintF(
      "| Role | Actions | Steps | Proven least | Goals decided | First plan, µs | Later, µs |"
      " With reasons, µs |\n|---|--:|--:|---|--:|--:|--:|--:|\n");
  TimeGenerated("Soldier", kSoldier);
  TimeGenerated("10,000 variables, one of which matters", Sprawl(10'000));
  TimeGenerated("Crafting, 15 items", Crafter(15, 1));
  TimeGenerated("Crafting, 150 items", Crafter(150, 1));
  TimeGenerated("Numbers, 3 goods", Trader(3, 1));
  TimeGenerated("Numbers, 30 goods", Trader(30, 1));
  TimeGenerated("10 competing goals", Rivals(10, 1));
  TimeGenerated("100 competing goals", Rivals(100, 1));
  TimeGenerated("The endless counter", kEndlessCounter);
  PrintF("\n| Warehouse | Strategy | Steps | After a step, µs | The same state again, µs |\n");
  PrintF("|---|---|--:|--:|--:|\n");
  TimeReplanning(16, 4, Strategy::kFast);
  TimeReplanning(40, 10, Strategy::kFast);
  TimeReplanning(16, 4, Strategy::kAuto);
  PrintF("\n");
  for (const double seconds : {0.1, 0.5, 1.0}) TimeStopping(seconds);
}

}  // namespace
}  // namespace surefoot

int main(int argc, char** argv) {
  if (argc > 1) surefoot::CompareFolder(argv[1], argc > 2 ? argv[2] : "");
  surefoot::TimeGeneratedRoles();
}
