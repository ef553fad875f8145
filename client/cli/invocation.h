// What the command line asks for, as plain data.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "planner/base/times.h"
#include "surefoot/v1/plan.pb.h"
#include "surefoot/v1/run_service.pb.h"

namespace surefoot::cli {

enum class Command : uint8_t {
  kCheck,
  kPlan,
  kGraph,
  kSchema,
  // The rest need gRPC.
  kTest,
  kThink,
  kServe,
  kHealth,
  kRoleApply,
  kRoleList,
  kRoleShow,
  kRoleDelete,
  kInstanceCreate,
  kInstanceList,
  kInstanceShow,
  kInstanceSet,
  kInstanceWatch,
  kInstancePlan,
  kInstanceWait,
  kInstanceRetry,
  kInstanceDelete,
  kRunList,
  kRunShow,
  kRunCancel,
  kRunResolve,
};

// Changes to a role's initial state, objects and goals, as they were typed.
struct SituationFlags {
  std::vector<std::string> values;   // `name=value`.
  std::vector<std::string> unknown;  // Names.
  std::vector<std::string> objects;  // `type=name,name`.
  std::vector<std::string> goals;    // A goal's name, or a condition.
};

struct SearchFlags {
  v1::Strategy strategy = v1::STRATEGY_AUTO;
  int64_t effort = 0;
  int max_goals = 0;
  absl::Duration time_limit;  // Zero means none.
  int memory_mib = 0;         // Zero means the default.
};

// What is left empty comes from the environment.
struct ServerFlags {
  std::string address;
  std::string token;
  bool tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  absl::Duration timeout = absl::Seconds(30);
  std::string store;  // If set, the command starts a private server on this store.
};

// What is left empty or zero lets everything pass.
struct ListFlags {
  bool empty() const {
    return statuses.empty() && failures.empty() && !failed &&
           older_than + newer_than == absl::ZeroDuration();
  }

  template <typename Request>
  void WriteAges(Request& request) const {
    if (older_than > absl::ZeroDuration()) WriteDuration(older_than, *request.mutable_older_than());
    if (newer_than > absl::ZeroDuration()) WriteDuration(newer_than, *request.mutable_newer_than());
  }

  std::vector<v1::StatusCode> statuses;
  std::vector<v1::Failure> failures;
  bool failed = false;
  absl::Duration older_than;
  absl::Duration newer_than;
};

enum class GraphFormat : uint8_t { kMermaid, kDot };
enum class GraphDetail : uint8_t { kAuto, kAll, kNeeded, kPlan };

// Each command reads the fields for which it has an argument or a flag.
struct Invocation {
  Command command = Command::kCheck;
  std::vector<std::string> files;
  std::string name;  // Of what the command acts on: a role, an instance, a run or a schema.
  bool json = false;
  SituationFlags situation;
  SearchFlags search;
  ServerFlags server;

  bool strict = false;
  std::string plan_file;
  GraphFormat graph_format = GraphFormat::kMermaid;
  GraphDetail graph_detail = GraphDetail::kAuto;
  std::string junit_file;
  std::string filter;
  bool verbose = false;

  int max_replans = 0;
  absl::Duration every;  // Zero means once.
  bool update_role = false;
  int concurrency = 1;

  std::string role;
  std::string etag;
  std::vector<std::string> removed_objects;  // Each `name,name`.
  int64_t version = 0;
  bool discard_state = false;
  bool dry_run = false;
  ListFlags list;
  absl::Duration wait_limit;  // Zero means none.
  int limit = 20;
  int step = 0;
  v1::Resolution resolution = v1::RESOLUTION_UNSPECIFIED;
  bool accept_prediction = false;
  std::string message;
};

}  // namespace surefoot::cli
