#include "tests/bench/service/heavy/bystander.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>
#include <iostream>
#include <optional>
#include <sstream>
#include <vector>

#include "tests/bench/service/heavy/trial.h"

namespace surefoot::bench {
namespace {

std::atomic<bool> dismissed = false;

// Takes the steps of a Stages role one at a time, in run after run.
class Stepper {
 public:
  Stepper(Client& client, const std::string& instance)
      : client_(client), start_(StartOf(instance)) {
    (*start_.mutable_state())["stage"].set_int_value(0);
  }

  void TakeStep() {
    if (run_) {
      run_->FinishBody();
    } else {
      run_.emplace(client_, start_);
    }
    const bool goes_on = run_->AwaitBody();
    run_id_ = run_->id();
    if (!goes_on) run_.reset();
  }
  const std::string& run_id() const { return run_id_; }

 private:
  Client& client_;
  v1::Start start_;
  std::optional<OpenRun> run_;
  std::string run_id_;
};

std::vector<std::function<void()>> SmallReads(Client& client, const std::string& instance,
                                              const Stepper& stepper) {
  const auto call = [](auto& stub, auto method, const auto& request) {
    return [&stub, method, request] { Client::Call(stub, method, request); };
  };
  const auto page = [](auto request) {
    request.set_page_size(1);
    return request;
  };
  v1::GetInstanceRequest get_instance;
  get_instance.set_name(instance);
  v1::GetRoleRequest get_role;
  get_role.set_name("Bystander");
  return {
      [&] { client.Serving(); },
      [&] { client.PlanFor(instance); },
      [&] {
        v1::GetRunRequest get_run;
        get_run.set_run_id(stepper.run_id());
        Client::Call(client.runs, &v1::RunService::Stub::GetRun, get_run);
      },
      call(client.instances, &v1::InstanceService::Stub::GetInstance, get_instance),
      call(client.roles, &v1::RoleService::Stub::GetRole, get_role),
      call(client.roles, &v1::RoleService::Stub::ListRoles, page(v1::ListRolesRequest())),
      call(client.instances, &v1::InstanceService::Stub::ListInstances,
           page(v1::ListInstancesRequest())),
      call(client.runs, &v1::RunService::Stub::ListRuns, page(v1::ListRunsRequest())),
  };
}

}  // namespace

Bystander::Bystander(const std::string& address, const std::string& instance)
    : process_({std::filesystem::read_symlink("/proc/self/exe"), "--stand-by", address, instance}) {
  testing::Eventually([&] { return !process_.Stdout().empty() || !process_.Running(); });
}

Bystander::Waits Bystander::Dismiss() {
  process_.Signal(SIGTERM);
  Require(process_.Wait() == 0, "the bystander got: " + process_.Stderr());
  std::istringstream output(process_.Stdout());
  std::string word;
  output >> word;
  Waits waits;
  for (absl::Duration* wait : {&waits.read, &waits.write, &waits.wake}) {
    Require(output >> word && absl::ParseDuration(word, wait), "the bystander gave no times");
  }
  return waits;
}

void Bystander::StandBy(const std::string& address, const std::string& instance) {
  constexpr absl::Duration kPause = absl::Milliseconds(3);
  std::signal(SIGTERM, [](int) { dismissed = true; });
  Client client(Connect(address));
  Stepper stepper(client, instance);
  stepper.TakeStep();
  const std::vector<std::function<void()>> reads = SmallReads(client, instance, stepper);
  std::cout << "ready\n" << std::flush;

  Waits worst;
  const auto time = [](absl::Duration& longest, const auto& call) {
    longest = std::max(longest, TimeOf(call));
  };
  for (int64_t round = 0; !dismissed; ++round) {
    for (const std::function<void()>& read : reads) time(worst.read, read);
    time(worst.write, [&] { stepper.TakeStep(); });
    time(worst.write, [&] { Client::Check(client.TrySet(instance, "other1", round)); });
    worst.wake = std::max(worst.wake, TimeOf([&] { absl::SleepFor(kPause); }) - kPause);
  }
  std::cout << worst.read << " " << worst.write << " " << worst.wake << "\n";
}

}  // namespace surefoot::bench
