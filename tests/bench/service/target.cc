#include "tests/bench/service/target.h"

#include <ctime>
#include <filesystem>
#include <iostream>

#include "absl/strings/str_format.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "tests/bench/service/callers.h"
#include "tests/search/generated_roles.h"
#include "tests/server/roles.h"

namespace surefoot::bench {

Target::Target(const Settings& settings, testing::Surefootd::Flags flags)
    : program_(settings.server), replicas_(settings.replicas), flags_(std::move(flags)) {
  flags_["--store"] = settings.store.empty() ? folder_ / "store.db" : settings.store;
  Restart();
  PutRole(kSoldier);
  PutRole(server::kEndless);
}

absl::Duration Target::Restart() {
  servers_.clear();
  channels_.clear();
  const absl::Time start = absl::Now();
  for (int i = 0; i < replicas_; ++i) {
    const testing::Surefootd& server =
        servers_.emplace_back(flags_, std::vector<std::string>(), program_);
    if (server.address().empty()) Fail(server.Stderr());
    channels_.push_back(Connect(server.address()));
  }
  return absl::Now() - start;
}

void Target::PutRole(const std::string& yaml) {
  Drive(channels_, Requests<v1::PutRoleRequest, v1::PutRoleResponse>(
                       "RoleService/PutRole", 1, absl::ZeroDuration(), [&](auto& request) {
                         request.mutable_source()->set_text(yaml);
                         return true;
                       }));
}

void Target::CreateInstances(const std::string& role, int first, int end, int stage) {
  Drive(channels_,
        Requests<v1::CreateInstanceRequest, v1::CreateInstanceResponse>(
            "InstanceService/CreateInstance", 256, absl::InfiniteDuration(), [&](auto& request) {
              request.set_name(absl::StrCat(role, "-", first));
              request.set_role(role);
              request.set_request_id("same");  // Parts may share a store.
              (*request.mutable_state())["stage"].set_int_value(stage);
              return first++ < end;
            }));
}

Cost Target::RunSteps(const std::string& rpc, const std::string& role, int agents,
                      absl::Duration time, const std::function<int(int)>& instance,
                      bool request_ids) {
  Samples steps;
  Load load{.method = "/surefoot.v1.PlannerService/" + rpc, .two_way = true, .time = time};
  for (int i = 0; i < agents; ++i) {
    load.callers.push_back(std::make_unique<Agent>(
        [&, i] { return absl::StrCat(role, "-", instance(i)); }, request_ids, steps));
  }
  const absl::Time start = absl::Now();
  const absl::Duration cpu = Cpu();
  const int64_t runs = Drive(channels_, load).count();
  return CostOf(std::move(steps), runs * Agent::kSteps, Cpu() - cpu, absl::Now() - start);
}

Cost Target::Measure(const Load& load) {
  const absl::Time start = absl::Now();
  const absl::Duration cpu = Cpu();
  const Samples calls = Drive(channels_, load);
  return CostOf(calls, calls.count(), Cpu() - cpu, absl::Now() - start);
}

int64_t Target::Status(const std::string& field) const {
  int64_t sum = 0;
  for (const testing::Surefootd& server : servers_) sum += StatusOf(server.pid(), field);
  return sum;
}

double Target::StoreFileMb() const {
  std::error_code not_a_file;
  const auto bytes = std::filesystem::file_size(flags_.at("--store"), not_a_file);
  return not_a_file ? 0 : static_cast<double>(bytes) / 1e6;
}

absl::Duration Target::Cpu() const {
  absl::Duration sum;
  for (const testing::Surefootd& server : servers_) sum += CpuOf(server);
  return sum;
}

std::string StagesRole(const std::string& name, int variables) {
  std::string yaml =
      absl::StrCat("name: ", name, "\ngoals: [{name: done, condition: stage == ", Agent::kSteps,
                   "}]\nactions:\n");
  for (int i = 0; i < Agent::kSteps; ++i) {
    absl::StrAppendFormat(
        &yaml, "  - {name: step%d, precondition: stage == %d, postcondition: stage = %d}\n", i + 1,
        i, i + 1);
  }
  absl::StrAppend(&yaml, "state:\n  stage: 0\n");
  for (int i = 1; i < variables; ++i) absl::StrAppend(&yaml, "  other", i, ": ", i, "\n");
  return yaml;
}

int64_t StatusOf(pid_t process, const std::string& field) {
  const std::string status = testing::ReadFile(absl::StrCat("/proc/", process, "/status"));
  const size_t found = status.find(field + ":");
  return found == std::string::npos ? 0 : std::stoll(status.substr(found + field.size() + 1));
}

absl::Duration CpuOf(const testing::Process& process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process.pid(), &clock) != 0 || clock_gettime(clock, &time) != 0) {
    Fail("a server has gone");
  }
  return absl::DurationFromTimespec(time);
}

Cost CostOf(Samples samples, int64_t count, absl::Duration cpu, absl::Duration time) {
  return {.rate = static_cast<double>(count) / absl::ToDoubleSeconds(time),
          .cpu = absl::ToDoubleMicroseconds(cpu) / static_cast<double>(count),
          .p50 = samples.Percentile(50),
          .p99 = samples.Percentile(99)};
}

void PrintCost(const std::string& label, const Cost& cost) {
  std::cout << absl::StrFormat("%-44s %8.0f/s %9.1f µs CPU   p50 %8.0f µs   p99 %8.0f µs\n", label,
                               cost.rate, cost.cpu, cost.p50, cost.p99)
            << std::flush;
}

void PrintFigure(const std::string& name, double value) {
  std::cout << absl::StrFormat("%s=%.4g\n", name, value) << std::flush;
}

}  // namespace surefoot::bench
