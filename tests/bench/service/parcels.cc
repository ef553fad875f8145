// An instance through which parcels pass, beside a new one.

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/bench/service/heavy/client.h"
#include "tests/bench/service/target.h"

namespace surefoot::bench {
namespace {

constexpr int kParcelsAtOnce = 12;
constexpr int kParcels = 100'000;
constexpr int kRoundsCompared = 200;

// Its runs are not kept, or the store would grow by their history.
constexpr char kCourier[] = R"(
name: Courier
retention: 1s
types: {thing: []}
state: {'done[thing]': false, 'addressed[thing]': false}
goals: [{name: done, condition: 'all(done[t] for t in thing)'}]
actions:
  - name: deliver
    parameters: {t: thing}
    precondition: addressed[t]
    postcondition: done[t] = true
)";

struct RoundTimes {
  Samples add;
  Samples plan;  // From Start to the first body.
  Samples step;
  Samples remove;
};

// Adds a dozen parcels with new names, delivers them and removes them.
void PassThrough(Client& client, const std::string& instance, int round, RoundTimes& times) {
  absl::Time last = absl::Now();
  const auto lap = [&](Samples& samples) {
    const absl::Time now = absl::Now();
    samples.Add(now - std::exchange(last, now));
  };
  v1::UpdateInstanceRequest adding;
  v1::UpdateInstanceRequest removing;
  adding.set_name(instance);
  removing.set_name(instance);
  for (int i = 0; i < kParcelsAtOnce; ++i) {
    const std::string parcel = absl::StrCat("p", 1'000'000 + round * kParcelsAtOnce + i);
    (*adding.mutable_objects())["thing"].add_names(parcel);
    (*adding.mutable_state())["addressed[" + parcel + "]"].set_bool_value(true);
    removing.add_remove_objects(parcel);
  }
  Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance, adding);
  lap(times.add);
  OpenRun run(client, StartOf(instance));
  int steps = 0;
  for (; run.AwaitBody(); ++steps) {
    lap(steps == 0 ? times.plan : times.step);
    run.FinishBody();
  }
  if (steps != kParcelsAtOnce) Fail(absl::StrCat("a round took ", steps, " steps"));
  last = absl::Now();
  Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance, removing);
  lap(times.remove);
}

void PrintTimes(const std::string& label, RoundTimes& times) {
  PrintFigure(label + "_add_us", times.add.Percentile(50));
  PrintFigure(label + "_plan_us", times.plan.Percentile(50));
  PrintFigure(label + "_step_us", times.step.Percentile(50));
  PrintFigure(label + "_remove_us", times.remove.Percentile(50));
}

}  // namespace

void MeasurePassingParcels(const Settings& settings) {
  Target target(settings);
  Client client(target.channels().front());
  client.PutRole(kCourier);
  client.Create("Courier", "worn");
  int round = 0;
  for (const int parcels : {kParcels / 100, kParcels / 2, kParcels}) {
    for (RoundTimes unread; round * kParcelsAtOnce < parcels; ++round) {
      PassThrough(client, "worn", round, unread);
    }
    PrintFigure(absl::StrCat("memory_mb_after_", parcels), target.MemoryMb());
    PrintFigure(absl::StrCat("store_mb_after_", parcels), target.StoreFileMb());
  }

  // In turns, so that both meet the same machine.
  RoundTimes worn;
  RoundTimes fresh;
  for (int i = 0; i < kRoundsCompared; ++i) {
    const std::string name = absl::StrCat("new-", i);
    client.Create("Courier", name);
    PassThrough(client, name, round++, fresh);
    PassThrough(client, "worn", round++, worn);
  }
  PrintTimes("new", fresh);
  PrintTimes("worn", worn);
}

}  // namespace surefoot::bench
