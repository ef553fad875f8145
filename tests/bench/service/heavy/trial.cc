#include "tests/bench/service/heavy/trial.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <future>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace surefoot::bench {

Trial::Trial(const Settings& settings, testing::Surefootd::Flags flags)
    : target_(settings, std::move(flags)), client_(target_.channels()[0]) {}

Trial::Outcome Trial::Play(void (*scene)(Trial&)) {
  // Trials may share a store.
  const std::string name = absl::StrCat("bystander-", absl::ToUnixMicros(absl::Now()));
  client_.PutRole(StagesRole("Bystander", 2));
  client_.Create("Bystander", name);
  client_.Create("Bystander", name + "-running");
  Client agent(Connect(target_.servers().back().address()));
  OpenRun run(agent, StartOf(name + "-running"));
  run.AwaitBody();
  bystander_.emplace(target_.servers().front().address(), name);

  std::jthread cap([this](const std::stop_token& stop) { EnforceCap(stop); });
  const auto attempt = [&](const auto& part) {
    try {
      part();
    } catch (const std::exception& error) {
      if (outcome_.failure.empty()) outcome_.failure = error.what();
    }
  };
  attempt([&] { scene(*this); });
  attempt([&] { DismissBystander(); });
  attempt([&] {
    run.FinishBody();
    const v1::RunResult& result = run.AwaitResult();
    Require(result.success(), "the bystander's run ended: " + result.message());
  });
  cap = std::jthread();
  if (outcome_.peak_mb > kCapMb) outcome_.failure = "it was killed at the cap on memory";
  return outcome_;
}

void Trial::DismissBystander() {
  if (bystander_) outcome_.waits = bystander_->Dismiss();
  bystander_.reset();
}

void Trial::EnforceCap(const std::stop_token& stop) {
  const pid_t server = target_.servers().front().pid();
  for (bool last = false; !last; absl::SleepFor(absl::Milliseconds(20))) {
    last = stop.stop_requested();
    const double peak_mb = static_cast<double>(StatusOf(server, "VmHWM")) * 1024 / 1e6;
    outcome_.peak_mb = std::max(outcome_.peak_mb, peak_mb);
    if (peak_mb > kCapMb) kill(server, SIGKILL);
  }
}

void CallAtOnce(int count, const std::function<grpc::Status(int)>& call) {
  std::vector<std::future<grpc::Status>> calls;
  calls.reserve(count);
  for (int i = 0; i < count; ++i) {
    calls.push_back(std::async(std::launch::async, [&call, i] {
      // So many callers would have other machines' processors, and not crowd out the server.
      setpriority(PRIO_PROCESS, gettid(), PRIO_MAX);
      return call(i);
    }));
  }
  int served = 0;
  for (std::future<grpc::Status>& each : calls) {
    const grpc::Status status = each.get();
    if (status.ok()) ++served;
    Require(status.ok() || absl::StrContains(status.error_details(), "OVERLOADED"),
            status.error_message());
  }
  Require(served > 0, "every call was refused");
}

void Require(bool condition, const std::string& what) {
  if (!condition) Fail(what);
}

void RequireWithin(absl::Duration limit, absl::Duration taken, const std::string& what) {
  Require(taken <= limit, absl::StrCat(what, " took ", absl::ToInt64Milliseconds(taken), " ms"));
}

std::vector<std::string> Numbered(const std::string& prefix, int count, int first) {
  std::vector<std::string> names;
  names.reserve(count);
  for (int i = first; i < first + count; ++i) names.push_back(absl::StrCat(prefix, i));
  return names;
}

}  // namespace surefoot::bench
