// The surefoot_* metrics. docs/metrics.md lists them.

#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "planner/planning/planner.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "server/telemetry/counters.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::server {

// Thread-safe, except that CountStep and the setters are for one thread.
class Metrics {
 public:
  // Only so many pairs of role and action get labels of their own. The rest share `(other)`.
  static constexpr size_t kMaxLabelledActions = 500;
  // The same for roles, in the gauges of instances and workers.
  static constexpr size_t kMaxLabelledRoles = 500;

  struct InstanceCount {
    std::string role;
    v1::StatusCode code = v1::STATUS_CODE_UNSPECIFIED;
    int64_t count = 0;
    absl::Duration oldest;  // Of those that are READY.
  };

  explicit Metrics(prometheus::Registry& registry);

  void CountPlan(Strategy strategy, const v1::Plan& plan, absl::Duration search_time);
  void CountStep(const std::string& role, const v1::StepResult& step);
  void CountRun(v1::RunMode mode, v1::Failure failure, int replans);
  void CountCommit(size_t writes, absl::Duration time, bool ok);
  // Any that is left out has none.
  void SetInstances(const std::vector<InstanceCount>& counts);
  void SetWorkers(const std::string& role, int64_t workers);

  prometheus::Gauge& open_runs;
  prometheus::Gauge& queued_searches;
  prometheus::Gauge& steps_in_doubt;
  prometheus::Gauge& oldest_doubt_age;
  prometheus::Gauge& store_up;

 private:
  using ActionName = std::pair<std::string, std::string>;

  std::string RoleLabel(const std::string& role);

  prometheus::Family<prometheus::Gauge>& instances_;
  prometheus::Family<prometheus::Gauge>& oldest_ready_;
  prometheus::Family<prometheus::Gauge>& workers_;
  std::set<std::string> labelled_roles_;
  std::map<prometheus::Gauge*, double> instance_gauges_;
  std::map<std::string, int64_t> workers_by_role_;

  Counters<std::pair<Strategy, int>> plans_;
  Counters<int> verdicts_;
  Counters<std::pair<int, int>> steps_;
  Counters<int> drift_;
  Counters<std::pair<int, int>> runs_;
  prometheus::Counter& replans_;
  prometheus::Counter& commit_failures_;
  prometheus::Histogram& search_time_;
  prometheus::Histogram& states_expanded_;
  prometheus::Histogram& plan_length_;
  prometheus::Histogram& body_time_;
  prometheus::Histogram& commit_time_;
  prometheus::Histogram& commit_size_;
  absl::flat_hash_map<ActionName, int> labelled_actions_;
};

}  // namespace surefoot::server
