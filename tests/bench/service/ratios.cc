// The service beside its floor: bare gRPC and a bare SQLite commit.

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <iostream>
#include <span>

#include "surefoot/v1/instance_service.pb.h"
#include "tests/bench/service/bare_server.h"
#include "tests/bench/service/bare_store.h"
#include "tests/bench/service/callers.h"
#include "tests/bench/service/target.h"

namespace surefoot::bench {
namespace {

constexpr int kCrowd = 64;
// Each figure is taken in turn with the others, several times, so that noise falls on all alike.
constexpr int kRounds = 5;
constexpr absl::Duration kTurn = absl::Milliseconds(700);

class Pinger final : public Caller {
 public:
  Pinger(Samples& pings, bool commit) : pings_(pings) {
    request_.mutable_message()->mutable_action_result()->set_step(commit ? 1 : 0);
    request_.mutable_message()->mutable_action_result()->set_output(std::string(128, 'x'));
  }

  const google::protobuf::MessageLite* Begin() override {
    sent_ = absl::Now();
    return &request_;
  }
  google::protobuf::MessageLite& response() override { return response_; }
  const google::protobuf::MessageLite* Answer() override {
    pings_.Add(absl::Now() - sent_);
    return Begin();
  }

 private:
  Samples& pings_;
  absl::Time sent_;
  v1::ThinkRequest request_;
  v1::ThinkResponse response_;
};

Load SoldierPlans() {
  return Requests<v1::PlanRequest, v1::PlanResponse>("PlannerService/Plan", kCrowd, kTurn,
                                                     [](auto& request) {
                                                       request.set_instance("soldier");
                                                       return true;
                                                     });
}

class Floor {
 public:
  Floor() {
    testing::Eventually([&] { return !server_.Stdout().empty(); });
    channel_ = Connect(server_.Stdout());
  }

  Cost Streams() {
    return Time([&] { return Drive({channel_}, SoldierPlans()); });
  }

  Cost PingPongs(int streams, bool commit = false) {
    return Time([&] {
      Samples pings;
      Load load{.method = "/surefoot.v1.PlannerService/Think", .two_way = true, .time = kTurn / 2};
      for (int i = 0; i < streams; ++i) {
        load.callers.push_back(std::make_unique<Pinger>(pings, commit));
      }
      Drive({channel_}, load);
      return pings;
    });
  }

  Cost Commits() {
    return Time([&] {
      Samples commits;
      for (const absl::Time end = absl::Now() + kTurn; absl::Now() < end;) {
        const absl::Time start = absl::Now();
        store_.Commit();
        commits.Add(absl::Now() - start);
      }
      return commits;
    });
  }

 private:
  Cost Time(const std::function<Samples()>& work) {
    const absl::Time start = absl::Now();
    const absl::Duration cpu = CpuOf(server_);
    const Samples samples = work();
    return CostOf(samples, samples.count(), CpuOf(server_) - cpu, absl::Now() - start);
  }

  testing::ScratchFolder folder_;
  testing::Process server_{
      {std::filesystem::read_symlink("/proc/self/exe"), "--bare-server", folder_ / "served.db"}};
  Channel channel_;
  BareStore store_{folder_ / "bare.db"};
};

struct Series {
  // Each field's median over the rounds.
  Cost Median() const {
    Cost median;
    for (double Cost::* field : {&Cost::rate, &Cost::cpu, &Cost::p50, &Cost::p99}) {
      std::vector<Cost> sorted = rounds;
      std::ranges::sort(sorted, {}, field);
      median.*field = sorted[sorted.size() / 2].*field;
    }
    return median;
  }

  std::string label;
  std::function<Cost()> measure;
  std::vector<Cost> rounds;
};

struct FloorSeries {
  void Print() const {
    for (const Series& series : all) PrintCost(series.label, series.Median());
  }

  Floor floor;
  std::array<Series, 5> all = {{
      {"bare stream of 3 messages, 64 at a time", [this] { return floor.Streams(); }},
      {"bare ping-pong, 64 at a time", [this] { return floor.PingPongs(kCrowd); }},
      {"bare ping-pong, alone", [this] { return floor.PingPongs(1); }},
      {"bare SQLite commit (in this process)", [this] { return floor.Commits(); }},
      {"bare ping-pong with a commit, alone",
       [this] { return floor.PingPongs(1, /*commit=*/true); }},
  }};
};

struct ServerSeries {
  explicit ServerSeries(const Settings& settings)
      : program(settings.server), target(settings), idle_mb(target.MemoryMb()) {
    target.PutRole(StagesRole("Stages"));
    target.CreateInstances("Stages", 0, kCrowd);
    target.Measure(Requests<v1::CreateInstanceRequest, v1::CreateInstanceResponse>(
        "InstanceService/CreateInstance", 1, absl::ZeroDuration(), [](auto& request) {
          request.set_name("soldier");
          request.set_role("Soldier");
          return true;
        }));
  }

  void Print(const FloorSeries& floor) const {
    std::cout << "\n" << program << "\n";
    for (const Series& series : all) PrintCost(series.label, series.Median());
    const auto& [stream, ping_pongs, ping_pong, commit, both] = floor.all;
    const auto& [plan, think, handle, lone_think] = all;
    PrintFigure("idle_mb", idle_mb);
    PrintFigure("loaded_mb", target.MemoryMb());
    PrintFigure("plan_cpu", plan.Median().cpu / stream.Median().cpu);
    PrintFigure("think_cpu", think.Median().cpu / ping_pongs.Median().cpu);
    PrintFigure("handle_cpu", handle.Median().cpu / ping_pongs.Median().cpu);
    const double half_a_step = ping_pong.Median().p50 + commit.Median().p50;
    PrintFigure("step_latency", lone_think.Median().p50 / (2 * half_a_step));
    // What a server with no logic at all scores: a commit is slower between messages than in a
    // loop.
    PrintFigure("bare_step_latency", both.Median().p50 / half_a_step);
  }

  Cost Steps(const char* rpc, int agents) { return target.RunSteps(rpc, "Stages", agents, kTurn); }

  std::string program;
  Target target;
  double idle_mb;
  std::array<Series, 4> all = {{
      {"Plan of the Soldier, 64 at a time", [this] { return target.Measure(SoldierPlans()); }},
      {"Think step, 64 agents", [this] { return Steps("Think", kCrowd); }},
      {"ExecuteViaHandle step, 64 agents", [this] { return Steps("ExecuteViaHandle", kCrowd); }},
      {"Think step, 1 agent", [this] { return Steps("Think", 1); }},
  }};
};

void MeasureRound(std::span<Series> all) {
  for (Series& series : all) series.rounds.push_back(series.measure());
}

}  // namespace

void MeasureRatios(const Settings& settings) {
  FloorSeries floor;
  std::deque<ServerSeries> servers;
  if (!settings.baseline.empty()) servers.emplace_back(Settings{.server = settings.baseline});
  servers.emplace_back(settings);
  for (int round = 0; round < kRounds; ++round) {
    MeasureRound(floor.all);
    for (ServerSeries& server : servers) MeasureRound(server.all);
  }
  floor.Print();
  for (const ServerSeries& server : servers) server.Print(floor);
}

}  // namespace surefoot::bench
