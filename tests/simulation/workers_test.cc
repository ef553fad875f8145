// Workers take tickets through the storm. Afterwards every ticket must come as far as it can with
// nobody's help, and then the servers must fall silent.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <iostream>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "server/instances/status.h"
#include "tests/crash/office.h"
#include "tests/search/seeds.h"
#include "tests/simulation/cluster.h"

namespace surefoot::simulation {
namespace {

constexpr int kTickets = 10;
constexpr int kWorkers = 3;
constexpr absl::Duration kTimeToSettle = absl::Seconds(150);
constexpr absl::Duration kSilence = absl::Seconds(12);

// Calls again until it gets an answer.
template <typename Response, typename Request>
void Insist(Network& network, const char* method, const Request& request) {
  network.Call<Response>(network.AnyReplica(), method, request,
                         [&network, method, request](const auto& response) {
                           if (!response) Insist<Response>(network, method, request);
                         });
}

// Keeps a stream open. While it is stormy it is sometimes slow, stopped, cut off or killed.
class Worker {
 public:
  Worker(Network& network, crash::Office& office, const bool& stormy)
      : network_(network), scheduler_(network.scheduler()), office_(office), stormy_(stormy) {
    Connect();
  }

 private:
  struct Stream {
    crash::Clerk clerk;
    std::shared_ptr<server::FakeRpc> rpc;
    bool replaced = false;
    bool killed = false;
  };

  void Connect() {
    const auto stream = std::make_shared<Stream>(Stream{crash::Clerk(office_)});
    stream->rpc = network_.Open(
        network_.AnyReplica(), "Work", crash::Clerk::Opening(1 + scheduler_.Below(3)),
        [this, stream](const google::protobuf::Message& packet) {
          OnPacket(stream, static_cast<const v1::WorkResponse&>(packet));
        },
        [this, stream](const std::string& /*reason*/) {
          if (!stream->killed) Recover(*stream, /*broken=*/true);
          Replace(*stream);
        });
  }

  void Replace(Stream& stream) {
    if (!std::exchange(stream.replaced, true)) scheduler_.After({}, [this] { Connect(); });
  }

  void OnPacket(const std::shared_ptr<Stream>& stream, const v1::WorkResponse& packet) {
    if (packet.go_away()) Replace(*stream);
    for (const v1::ServiceFrame& frame : packet.frames()) {
      if (frame.channel() == 1 && frame.has_end()) Replace(*stream);
      const crash::Clerk::Reply reply = stream->clerk.Answer(frame);
      if (!reply.frame) continue;
      const auto send = [stream, answer = *reply.frame](auto&&...) { Send(*stream, answer); };
      if (reply.resolution) {
        network_.Open(
            network_.AnyReplica(), "ResolveStep", *reply.resolution, [](const auto&) {}, send);
        continue;
      }
      const bool slow = stormy_ && scheduler_.OneIn(50);
      scheduler_.After(scheduler_.UpTo(absl::Milliseconds(slow ? 3'000 : 50)), send);
    }
    Recover(*stream, /*broken=*/false);
    if (!stormy_ || !scheduler_.OneIn(25)) return;
    if (scheduler_.OneIn(3)) {
      v1::AgentFrame stop;
      stop.set_channel(1);
      stop.mutable_leave();
      return Send(*stream, stop);
    }
    stream->killed = scheduler_.OneIn(2);
    stream->rpc->Cancel();
  }

  static void Send(Stream& stream, const v1::AgentFrame& frame) {
    v1::WorkRequest packet;
    *packet.add_frames() = frame;
    stream.rpc->Write(packet);
  }

  void Recover(Stream& stream, bool broken) {
    for (const v1::RecoverRunRequest& run : stream.clerk.TakeRecoveries(broken)) {
      Insist<v1::RecoverRunResponse>(network_, "RecoverRun", run);
    }
  }

  Network& network_;
  Scheduler& scheduler_;
  crash::Office& office_;
  const bool& stormy_;
};

class OfficeSimulation : public Cluster {
 public:
  OfficeSimulation(uint64_t seed, const Plant& plant)
      : Cluster(seed, plant, /*skew=*/absl::Seconds(1)),
        office_(kTickets, seed, [this] { return absl::UnixEpoch() + scheduler_.now(); }) {
    store_.after_commit = [this] { ++commits_; };
  }

  std::vector<std::string> Run() {
    CallUntilDone<v1::PutRoleResponse>("PutRole", crash::TicketRole(1));
    for (int i = 0; i < kTickets; ++i) {
      CallUntilDone<v1::CreateInstanceResponse>("CreateInstance", office_.Creation(i));
      Later<v1::UpdateInstanceResponse>("UpdateInstance", office_.Decision(i));
    }
    Later<v1::PutRoleResponse>("PutRole", std::optional(crash::TicketRole(2)));
    for (int i = 0; i < kWorkers; ++i) workers_.emplace_back(network_, office_, stormy_);
    RunStorm();
    stormy_ = false;
    RunFor(absl::Seconds(5));  // So that every outside call has come through.

    std::vector<std::string> findings = Unsettled();
    for (const absl::Duration end = scheduler_.now() + kTimeToSettle;
         !findings.empty() && scheduler_.now() < end; findings = Unsettled()) {
      RunFor(absl::Seconds(1));
    }
    RunFor(absl::Seconds(2));
    const std::pair before(commits_, office_.assignments());
    if (findings.empty()) RunFor(kSilence);
    if (before != std::pair(commits_, office_.assignments())) {
      findings.emplace_back("something spins, though every ticket has come to rest");
    }
    for (std::string& finding : office_.Audit(20)) findings.push_back(std::move(finding));
    for (const crash::Entry& error : errors_.Entries()) {
      // A hook may find that the lost result has been delivered meanwhile.
      if (error.Text("reason") != "RESOLUTION_CONFLICT") findings.push_back(error.line);
    }
    return findings;
  }

  const crash::Office& office() const { return office_; }

 private:
  // At some time in the storm.
  template <typename Response, typename Request>
  void Later(const char* method, const std::optional<Request>& request) {
    if (!request) return;
    scheduler_.After(absl::Seconds(1) + scheduler_.UpTo(absl::Seconds(15)),
                     [this, method, call = *request] { Insist<Response>(network_, method, call); });
  }

  // As stored, with no timer applied: the index is what lists and workers go by.
  std::vector<std::string> Unsettled() {
    std::vector<std::string> unsettled;
    const auto heads = server::ListHeads(store_.truth(), "", "", kTickets).value();
    for (const server::InstanceHead& head : heads) {
      v1::Instance instance;
      instance.set_name(head.name);
      WriteStatus(*head.standing, *instance.mutable_status());
      const bool current = head.standing->code == v1::STATUS_CODE_FINISHED ||
                           head.standing->role_version == head.role_version;
      if (std::string why; !office_.IsSettled(instance, why) || !current || !head.run_id.empty()) {
        unsettled.push_back("the work came to a halt: " + why);
      }
    }
    return unsettled;
  }

  crash::Office office_;
  bool stormy_ = true;
  std::deque<Worker> workers_;
  int commits_ = 0;
};

TEST(Simulation, WorkersMakeProgressAndThenRest) {
  int seeds = 0;
  int crashes = 0;
  int assignments = 0;
  int doubts = 0;
  for (const uint64_t seed : Seeds(20)) {
    OfficeSimulation simulation(seed, {});
    ASSERT_THAT(simulation.Run(), ::testing::IsEmpty())
        << "to see it again: ./dev test simulation 1 " << seed;
    ++seeds;
    crashes += simulation.crashes;
    assignments += simulation.office().assignments();
    doubts += simulation.office().doubts();
  }
  std::cout << "seeds=" << seeds << " assignments=" << assignments << " crashes=" << crashes
            << " doubts=" << doubts << "\n";
  EXPECT_GE(std::min(crashes, doubts), seeds / 4);
}

bool SomeSeedFinds(const Plant& plant, const std::string& words) {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    if (absl::StrContains(absl::StrJoin(OfficeSimulation(seed, plant).Run(), "\n"), words)) {
      return true;
    }
  }
  return false;
}

TEST(PlantedAmongWorkers, LostVisitsAreFound) {
  EXPECT_TRUE(SomeSeedFinds({"s.due <= $3", "s.due <= $3 AND s.code <> 4"}, "came to a halt"));
}

TEST(PlantedAmongWorkers, ANewRoleThatWakesNothingIsFound) {
  EXPECT_TRUE(
      SomeSeedFinds({"role_version < $4", "role_version < $4 AND false"}, "came to a halt"));
}

TEST(PlantedAmongWorkers, SpinningIsFound) {
  EXPECT_TRUE(SomeSeedFinds(
      {"FROM role_wakeups WHERE role = $1", "FROM role_wakeups WHERE role <> $1"}, "spins"));
}

}  // namespace
}  // namespace surefoot::simulation
