// The service beside its floor: bare gRPC and a bare SQLite commit.

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "surefoot/v1/instance_service.pb.h"
#include "tests/bench/service/bare_server.h"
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
  explicit Pinger(Samples& pings) : pings_(pings) {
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
    sqlite3_open((folder_ / "bare.db").c_str(), &database_);
    sqlite3_exec(database_,
                 "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (x)",
                 nullptr, nullptr, nullptr);
    sqlite3_prepare_v2(database_, "INSERT INTO t VALUES (zeroblob(128))", -1, &insert_, nullptr);
  }
  Floor(const Floor&) = delete;
  Floor& operator=(const Floor&) = delete;
  ~Floor() {
    sqlite3_finalize(insert_);
    sqlite3_close(database_);
  }

  Cost Streams() {
    return Time([&] { return Drive({channel_}, SoldierPlans()); });
  }

  Cost PingPongs(int streams) {
    return Time([&] {
      Samples pings;
      Load load{.method = "/surefoot.v1.PlannerService/Think", .two_way = true, .time = kTurn / 2};
      for (int i = 0; i < streams; ++i) load.callers.push_back(std::make_unique<Pinger>(pings));
      Drive({channel_}, load);
      return pings;
    });
  }

  Cost Commits() {
    return Time([&] {
      Samples commits;
      for (const absl::Time end = absl::Now() + kTurn; absl::Now() < end;) {
        const absl::Time start = absl::Now();
        if (sqlite3_step(insert_) != SQLITE_DONE) Fail(sqlite3_errmsg(database_));
        sqlite3_reset(insert_);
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

  testing::Process server_{{std::filesystem::read_symlink("/proc/self/exe"), "--bare-server"}};
  Channel channel_;
  testing::ScratchFolder folder_;
  sqlite3* database_ = nullptr;
  sqlite3_stmt* insert_ = nullptr;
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

}  // namespace

void MeasureRatios(const Settings& settings) {
  Floor floor;
  Target target(settings);
  PrintFigure("idle_mb", target.MemoryMb());
  target.PutRole(StagesRole("Stages"));
  target.CreateInstances("Stages", 0, kCrowd);
  target.Measure(Requests<v1::CreateInstanceRequest, v1::CreateInstanceResponse>(
      "InstanceService/CreateInstance", 1, absl::ZeroDuration(), [](auto& request) {
        request.set_name("soldier");
        request.set_role("Soldier");
        return true;
      }));

  std::array<Series, 8> all = {{
      {"bare stream of 3 messages, 64 at a time", [&] { return floor.Streams(); }},
      {"Plan of the Soldier, 64 at a time", [&] { return target.Measure(SoldierPlans()); }},
      {"bare ping-pong, 64 at a time", [&] { return floor.PingPongs(kCrowd); }},
      {"Think step, 64 agents", [&] { return target.RunSteps("Think", "Stages", kCrowd, kTurn); }},
      {"ExecuteViaHandle step, 64 agents",
       [&] { return target.RunSteps("ExecuteViaHandle", "Stages", kCrowd, kTurn); }},
      {"bare ping-pong, alone", [&] { return floor.PingPongs(1); }},
      {"bare SQLite commit (in this process)", [&] { return floor.Commits(); }},
      {"Think step, 1 agent", [&] { return target.RunSteps("Think", "Stages", 1, kTurn); }},
  }};
  for (int round = 0; round < kRounds; ++round) {
    for (Series& series : all) series.rounds.push_back(series.measure());
  }
  for (const Series& series : all) PrintCost(series.label, series.Median());

  const auto& [stream, plan, ping_pongs, think, handle, ping_pong, commit, lone_think] = all;
  PrintFigure("loaded_mb", target.MemoryMb());
  PrintFigure("plan_cpu", plan.Median().cpu / stream.Median().cpu);
  PrintFigure("think_cpu", think.Median().cpu / ping_pongs.Median().cpu);
  PrintFigure("handle_cpu", handle.Median().cpu / ping_pongs.Median().cpu);
  PrintFigure("step_latency",
              lone_think.Median().p50 / (2 * (ping_pong.Median().p50 + commit.Median().p50)));
}

}  // namespace surefoot::bench
