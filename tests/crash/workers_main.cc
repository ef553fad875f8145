// Kills real servers while workers take tickets through them, and checks that every ticket then
// comes as far as it can, that none is paid twice, and that the workers then get nothing more.

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <memory>
#include <span>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "surefoot/v1/instance_service.grpc.pb.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "surefoot/v1/role_service.grpc.pb.h"
#include "surefoot/v1/run_service.grpc.pb.h"
#include "tests/crash/office.h"
#include "tests/support/surefootd.h"

namespace surefoot::crash {
namespace {

constexpr char kUsage[] = "Usage: crash_workers KILLS [REPLICAS POSTGRES_URL]\n";
constexpr int kTicketsPerKill = 10;
constexpr int kWorkers = 3;
constexpr absl::Duration kTimeToSettle = absl::Minutes(3);

class WorkersCampaign {
 public:
  WorkersCampaign(int kills, int replicas, const std::string& store)
      : kills_(kills),
        store_(store.empty() ? std::string(folder_ / "store.db") : store),
        office_(kills * kTicketsPerKill, 1, absl::Now),
        servers_(replicas) {}

  std::vector<std::string> Run() {
    for (int i = 0; i < std::ssize(servers_); ++i) StartServer(i);
    Insist(&v1::RoleService::Stub::PutRole, TicketRole(1));
    std::vector<std::jthread> workers;
    workers.reserve(kWorkers);
    for (int i = 0; i < kWorkers; ++i) {
      workers.emplace_back([this, i](const std::stop_token& stop) { Work(i, stop); });
    }
    for (int kill = 0; kill < kills_; ++kill) Strike(kill);
    Decide(kills_ - 1);

    std::vector<std::string> findings = AwaitSettling();
    const int assignments = office_.assignments();
    absl::SleepFor(absl::Seconds(3));
    if (findings.empty() && office_.assignments() > assignments) {
      findings.emplace_back("workers get tickets that have come to rest");
    }
    for (std::string& finding : office_.Audit(3 * kills_)) findings.push_back(std::move(finding));
    std::cout << "kills=" << kills_ << " tickets=" << office_.size()
              << " assignments=" << assignments << " doubts=" << office_.doubts()
              << " recoveries=" << recoveries_ << " findings=" << findings.size() << "\n";
    return findings;
  }

 private:
  // Each round brings new tickets, and the decisions on the last round's.
  void Strike(int round) {
    for (int i = 0; i < kTicketsPerKill; ++i) {
      Insist(&v1::InstanceService::Stub::CreateInstance,
             office_.Creation(round * kTicketsPerKill + i));
    }
    if (round % 10 == 5) Insist(&v1::RoleService::Stub::PutRole, TicketRole(round));
    absl::SleepFor(absl::Milliseconds(random_() % 600));
    if (round > 0) Decide(round - 1);
    absl::SleepFor(absl::Microseconds(random_() % 20'000));
    const int replica = static_cast<int>(random_() % servers_.size());
    servers_[replica]->Signal(round % 10 == 9 ? SIGTERM : SIGKILL);
    servers_[replica]->Wait();
    StartServer(replica);
  }

  void Decide(int round) {
    for (int i = 0; i < kTicketsPerKill; ++i) {
      if (const auto decision = office_.Decision(round * kTicketsPerKill + i)) {
        Insist(&v1::InstanceService::Stub::UpdateInstance, *decision);
      }
    }
  }

  std::vector<std::string> AwaitSettling() {
    const absl::Time deadline = absl::Now() + kTimeToSettle;
    std::vector<std::string> unsettled;
    for (int ticket = 0; ticket < office_.size(); ++ticket) {
      v1::GetInstanceRequest request;
      request.set_name(office_.Creation(ticket).name());
      std::string why;
      while (!office_.IsSettled(Insist(&v1::InstanceService::Stub::GetInstance, request).instance(),
                                why)) {
        if (absl::Now() > deadline) {
          unsettled.push_back("the work came to a halt: " + why);
          break;
        }
        absl::SleepFor(absl::Milliseconds(200));
      }
    }
    return unsettled;
  }

  // After half of the breaks it forgets its runs, as a worker that was killed does.
  void Work(int worker, const std::stop_token& stop) {
    std::mt19937_64 random(worker);
    while (!stop.stop_requested()) {
      const std::shared_ptr<grpc::Channel> channel = Connect(random());
      grpc::ClientContext context;
      const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
      const auto stream = v1::PlannerService::Stub(channel).Work(&context);
      stream->Write(Clerk::Opening(/*concurrency=*/4));
      Clerk clerk(office_);
      for (v1::WorkResponse packet; stream->Read(&packet);) {
        v1::WorkRequest replies;
        for (const v1::ServiceFrame& frame : packet.frames()) {
          const Clerk::Reply reply = clerk.Answer(frame);
          if (reply.resolution) Try(&v1::RunService::Stub::ResolveStep, *reply.resolution, channel);
          if (reply.frame) *replies.add_frames() = *reply.frame;
        }
        absl::SleepFor(absl::Microseconds(random() % 3'000));
        if (!replies.frames().empty()) stream->Write(replies);
        Recover(clerk.TakeRecoveries(/*broken=*/false), stop);
      }
      stream->Finish();
      if (random() % 2 == 0) Recover(clerk.TakeRecoveries(/*broken=*/true), stop);
      absl::SleepFor(absl::Milliseconds(20));
    }
  }

  void Recover(const std::vector<v1::RecoverRunRequest>& runs, const std::stop_token& stop) {
    for (const v1::RecoverRunRequest& run : runs) {
      if (!stop.stop_requested()) Insist(&v1::RunService::Stub::RecoverRun, run);
      ++recoveries_;
    }
  }

  template <typename Stub, typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  template <typename Stub, typename Request, typename Response>
  static std::optional<Response> Try(Method<Stub, Request, Response> method, const Request& request,
                                     const std::shared_ptr<grpc::Channel>& channel) {
    Stub stub(channel);
    grpc::ClientContext context;
    Response response;
    if (!(stub.*method)(&context, request, &response).ok()) return std::nullopt;
    return response;
  }

  template <typename Stub, typename Request, typename Response>
  Response Insist(Method<Stub, Request, Response> method, const Request& request) {
    std::optional<Response> response;
    const bool answered = testing::Eventually([&] {
      response = Try(method, request, Connect(calls_++));
      return response.has_value();
    });
    if (!answered) throw std::runtime_error("no answer to " + request.ShortDebugString());
    return response.value_or(Response());
  }

  std::string Address(uint64_t replica) const {
    return absl::StrCat("unix:", std::string(folder_ / absl::StrCat(replica % servers_.size())));
  }

  // A new one, which does not pause for the failures of others.
  std::shared_ptr<grpc::Channel> Connect(uint64_t replica) const {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    return grpc::CreateCustomChannel(Address(replica), grpc::InsecureChannelCredentials(),
                                     arguments);
  }

  void StartServer(int replica) {
    servers_[replica] = std::make_unique<testing::Surefootd>(
        testing::Surefootd::Flags{{"--listen", Address(replica)},
                                  {"--metrics-listen", ""},
                                  {"--lease", "2s"},
                                  {"--store", store_}});
    if (servers_[replica]->address().empty()) throw std::runtime_error(servers_[replica]->Stderr());
  }

  const int kills_;
  const testing::ScratchFolder folder_;
  const std::string store_;
  Office office_;
  std::mt19937_64 random_{1};
  std::atomic<uint64_t> calls_ = 0;
  std::atomic<int> recoveries_ = 0;
  std::vector<std::unique_ptr<testing::Surefootd>> servers_;
};

}  // namespace
}  // namespace surefoot::crash

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  int kills = 0;
  int replicas = 1;
  const bool shared = arguments.size() == 3 && absl::SimpleAtoi(arguments[1], &replicas);
  if ((!shared && arguments.size() != 1) || !absl::SimpleAtoi(arguments[0], &kills) || kills < 1 ||
      replicas < 1) {
    std::cerr << surefoot::crash::kUsage;
    return 2;
  }
  const std::vector<std::string> findings =
      surefoot::crash::WorkersCampaign(kills, replicas, shared ? arguments[2] : "").Run();
  for (const std::string& finding : findings) std::cout << finding << "\n";
  return findings.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "crash_workers: " << error.what() << "\n";
  return 1;
}
