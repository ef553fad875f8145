#include "server/telemetry/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "planner/base/times.h"

namespace surefoot::server {
namespace {

using prometheus::Labels;
using prometheus::Registry;

auto& CounterFamily(Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

auto& GaugeFamily(Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

auto& AddGauge(Registry& registry, const char* name, const char* help, const Labels& labels = {}) {
  return GaugeFamily(registry, name, help).Add(labels);
}

// Its buckets end at 1 and 3 times each power of ten, from 10^lowest to 10^highest.
auto& AddHistogram(Registry& registry, const char* name, const char* help, int lowest,
                   int highest) {
  prometheus::Histogram::BucketBoundaries bounds;
  for (int exponent = lowest; exponent <= highest; ++exponent) {
    // Dividing gives the double nearest to 0.003, say, where multiplying by 0.001 may not.
    const double scale = std::pow(10, std::abs(exponent));
    bounds.push_back(exponent < 0 ? 1 / scale : scale);
    if (exponent < highest) bounds.push_back(exponent < 0 ? 3 / scale : 3 * scale);
  }
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add({}, bounds);
}

std::string LabelOf(const std::string& enum_name, absl::string_view prefix) {
  return absl::AsciiStrToLower(absl::StripPrefix(enum_name, prefix));
}

constexpr std::array kStrategyLabels = {"auto", "optimal", "fast", "backward_chaining"};
constexpr std::array kResultLabels = {"all_goals", "goals_left", "limit_reached"};

// A position in kResultLabels.
int ResultOf(const v1::Plan& plan) {
  int result = 0;
  for (const v1::GoalVerdict& goal : plan.goals()) {
    if (goal.verdict() == v1::VERDICT_LIMIT_REACHED) return 2;
    if (goal.verdict() != v1::VERDICT_ALREADY_HOLDS && goal.verdict() != v1::VERDICT_PLANNED &&
        goal.verdict() != v1::VERDICT_INACTIVE) {
      result = 1;
    }
  }
  return result;
}

}  // namespace

Metrics::Metrics(Registry& registry)
    : open_runs(AddGauge(registry, "surefoot_open_runs", "Runs open on this server.")),
      queued_searches(
          AddGauge(registry, "surefoot_queued_searches", "Searches waiting for a worker.")),
      steps_in_doubt(AddGauge(registry, "surefoot_steps_in_doubt",
                              "Steps in doubt that block runs, in the whole store.")),
      oldest_doubt_age(AddGauge(registry, "surefoot_oldest_doubt_age_seconds",
                                "How long the oldest of them has been in doubt.")),
      store_up(AddGauge(registry, "surefoot_store_up", "Whether the store answers.")),
      instances_(GaugeFamily(registry, "surefoot_instances", "Instances in the whole store.")),
      oldest_ready_(GaugeFamily(registry, "surefoot_oldest_ready_age_seconds",
                                "How long the oldest READY instance has been so.")),
      workers_(GaugeFamily(registry, "surefoot_workers",
                           "Workers on this server that have all of a role's bodies.")),
      plans_(CounterFamily(registry, "surefoot_plans_total", "Plans searched for.")),
      verdicts_(CounterFamily(registry, "surefoot_goal_verdicts_total", "Verdicts on goals.")),
      steps_(CounterFamily(registry, "surefoot_steps_total", "Step results stored.")),
      drift_(CounterFamily(registry, "surefoot_drifted_steps_total",
                           "Steps whose body left the state other than predicted.")),
      runs_(CounterFamily(registry, "surefoot_runs_total", "Runs ended.")),
      replans_(CounterFamily(registry, "surefoot_replans_total", "Replans of ended runs.").Add({})),
      commit_failures_(CounterFamily(registry, "surefoot_commit_failures_total",
                                     "Group commits that the store failed.")
                           .Add({})),
      search_time_(
          AddHistogram(registry, "surefoot_search_seconds", "Time to find a plan.", -5, 2)),
      states_expanded_(
          AddHistogram(registry, "surefoot_states_expanded", "States expanded for a plan.", 0, 7)),
      plan_length_(AddHistogram(registry, "surefoot_plan_steps", "Steps in a plan.", 0, 3)),
      body_time_(AddHistogram(registry, "surefoot_body_seconds",
                              "Time from dispatching a body to its answer.", -4, 3)),
      commit_time_(
          AddHistogram(registry, "surefoot_commit_seconds", "Time of a group commit.", -4, 1)),
      commit_size_(
          AddHistogram(registry, "surefoot_commit_writes", "Writes in a group commit.", 0, 3)) {
  AddGauge(registry, "surefoot_build_info", "Always 1.", {{"version", SUREFOOT_VERSION}}).Set(1);
}

void Metrics::CountPlan(Strategy strategy, const v1::Plan& plan, absl::Duration search_time) {
  const int result = ResultOf(plan);
  const auto labels = [&] {
    return Labels{{"strategy", kStrategyLabels[static_cast<size_t>(strategy)]},
                  {"result", kResultLabels[result]}};
  };
  plans_.Get({strategy, result}, labels).Increment();
  for (const v1::GoalVerdict& goal : plan.goals()) {
    const auto verdict = [&] {
      return Labels{{"verdict", LabelOf(v1::Verdict_Name(goal.verdict()), "VERDICT_")}};
    };
    verdicts_.Get(goal.verdict(), verdict).Increment();
  }
  search_time_.Observe(absl::ToDoubleSeconds(search_time));
  states_expanded_.Observe(static_cast<double>(plan.stats().expanded()));
  plan_length_.Observe(plan.steps_size());
}

void Metrics::CountStep(const std::string& role, const v1::StepResult& step) {
  ActionName name(role, step.action());
  if (labelled_actions_.size() >= kMaxLabelledActions && !labelled_actions_.contains(name)) {
    name = {"(other)", "(other)"};
  }
  const int action = labelled_actions_.try_emplace(name, labelled_actions_.size()).first->second;
  const auto labels = [&] { return Labels{{"role", name.first}, {"action", name.second}}; };
  const auto with_status = [&] {
    Labels all = labels();
    all["status"] = LabelOf(v1::StepStatus_Name(step.status()), "STEP_STATUS_");
    return all;
  };
  steps_.Get({action, step.status()}, with_status).Increment();
  if (step.drift_size() > 0) drift_.Get(action, labels).Increment();
  if (step.has_duration() && !step.resolved()) {
    body_time_.Observe(absl::ToDoubleSeconds(ReadDuration(step.duration())));
  }
}

void Metrics::CountRun(v1::RunMode mode, v1::Failure failure, int replans) {
  const auto labels = [&] {
    const bool success = failure == v1::FAILURE_UNSPECIFIED;
    return Labels{
        {"mode", LabelOf(v1::RunMode_Name(mode), "RUN_MODE_")},
        {"outcome", success ? "success" : LabelOf(v1::Failure_Name(failure), "FAILURE_")}};
  };
  runs_.Get({mode, failure}, labels).Increment();
  replans_.Increment(replans);
}

void Metrics::SetInstances(const std::vector<InstanceCount>& counts) {
  for (auto& [gauge, value] : instance_gauges_) value = 0;
  for (const auto& [role, code, count, oldest] : counts) {
    const std::string label = RoleLabel(role);
    const std::string status = LabelOf(v1::StatusCode_Name(code), "STATUS_CODE_");
    instance_gauges_[&instances_.Add({{"role", label}, {"status", status}})] +=
        static_cast<double>(count);
    workers_.Add({{"role", label}});  // So that it shows 0 before the first has come.
    double& age = instance_gauges_[&oldest_ready_.Add({{"role", label}})];
    age = std::max(age, absl::ToDoubleSeconds(oldest));
  }
  for (const auto& [gauge, value] : instance_gauges_) gauge->Set(value);
}

void Metrics::SetWorkers(const std::string& role, int64_t workers) {
  const int64_t before = std::exchange(workers_by_role_[role], workers);
  workers_.Add({{"role", RoleLabel(role)}}).Increment(static_cast<double>(workers - before));
  if (workers == 0) workers_by_role_.erase(role);
}

std::string Metrics::RoleLabel(const std::string& role) {
  if (labelled_roles_.size() < kMaxLabelledRoles) labelled_roles_.insert(role);
  return labelled_roles_.contains(role) ? role : "(other)";
}

void Metrics::CountCommit(size_t writes, absl::Duration time, bool ok) {
  commit_time_.Observe(absl::ToDoubleSeconds(time));
  commit_size_.Observe(static_cast<double>(writes));
  if (!ok) commit_failures_.Increment();
}

}  // namespace surefoot::server
