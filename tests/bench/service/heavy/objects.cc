// Many objects, in a role or in its instances.

#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/bench/service/heavy/scenes.h"

namespace surefoot::bench {

std::string StockRole(const std::string& name, const std::vector<std::string>& objects) {
  return absl::StrCat("name: ", name, "\ntypes: {thing: [", absl::StrJoin(objects, ", "), R"(]}
state: {'stock[thing]': 0, done: false}
actions: [{name: finish, postcondition: done = true}]
goals:
  - {name: done, condition: done}
)");
}

void PlanWithOwnObjects(Trial& trial) {
  Client& client = trial.client();
  client.PutRole(R"(
name: Mover
types: {thing: [home, away]}
state: {'at[thing]': false, 'at[home]': true}
goals: [{name: there, condition: 'at[away]'}]
actions:
  - name: move
    parameters: {a: thing, b: thing}
    precondition: at[a]
    postcondition: at[a] = false, at[b] = true
)");
  for (const std::string& name : Numbered("mover", 300)) {
    client.Create("Mover", name, Numbered(name + "_", 150));
    Require(client.PlanFor(name).steps_size() == 1, "a plan is wrong");
  }
}

void AddToSharedObjects(Trial& trial) {
  Client& client = trial.client();
  client.PutRole(StockRole("Shared", Numbered("o", 50'000)));
  for (const std::string& name : Numbered("sharer", 1'000)) {
    client.Create("Shared", name, {name});
    Client::Check(client.TrySet(name, "stock[" + name + "]", 1));
    Require(client.PlanFor(name).steps_size() == 1, "a plan is wrong");
  }
}

void UseAMillionObjects(Trial& trial) {
  constexpr int kPortion = 200'000;
  Client& client = trial.client();
  client.PutRole(StockRole("Million"));
  client.Create("Million", "million", Numbered("o", kPortion));
  for (int count = kPortion; count <= 1'000'000; count += kPortion) {
    const std::string entry = absl::StrCat("stock[o", count - 1, "]");
    Client::Check(client.TrySet("million", entry, 1));
    RequireWithin(absl::Milliseconds(500), TimeOf([&] {
                    for (int i = 0; i < 10; ++i) {
                      Client::Check(client.TrySet("million", entry, i));
                      client.PlanFor("million");
                    }
                  }),
                  absl::StrCat("twenty small calls on ", count, " objects"));
    const grpc::Status added = client.TryAdd("million", Numbered("o", kPortion, count));
    if (count < 1'000'000) Client::Check(added);
    Require(count < 1'000'000 || !added.ok(), "it took over a million objects");
  }
}

// Objects with the longest names, until the instance takes no more.
void AddLongNames(Trial& trial) {
  constexpr int kPortion = 30'000;
  Client& client = trial.client();
  client.PutRole(StockRole("Named"));
  client.Create("Named", "named");
  grpc::Status status;
  for (int count = 0; status.ok(); count += kPortion) {
    status = client.TryAdd("named", Numbered(std::string(248, 'o'), kPortion, count));
  }
  Require(status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED, status.error_message());
  Client::Check(client.TryAdd("named", {"one_more"}));
}

// The largest state: a million entries, changed all over, read and planned from.
void UseAMillionEntries(Trial& trial) {
  constexpr int kThings = 1'000;
  constexpr int kRowsEach = 250;
  Client& client = trial.client();
  const std::vector<std::string> things = Numbered("o", kThings);
  client.PutRole(R"(
name: Grid
types: {thing: []}
state: {'cell[thing, thing]': 0, done: false}
actions: [{name: finish, postcondition: done = true}]
goals: [{name: done, condition: done}]
)");
  client.Create("Grid", "grid", things);
  const auto set = [&](std::span<const std::string> rows, std::span<const std::string> columns,
                       int value) {
    v1::UpdateInstanceRequest update;
    update.set_name("grid");
    for (const std::string& a : rows) {
      for (const std::string& b : columns) {
        (*update.mutable_state())[absl::StrCat("cell[", a, ", ", b, "]")].set_int_value(value);
      }
    }
    Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance, update);
  };
  for (int first = 0; first < kThings; first += kRowsEach) {
    set(std::span(things).subspan(first, kRowsEach), things, 1);
  }
  for (int value = 2; value < 5; ++value) set(things, std::span(things).first(2), value);
  v1::GetInstanceRequest get;
  get.set_name("grid");
  Client::Call(client.instances, &v1::InstanceService::Stub::GetInstance, get);
  Require(OpenRun(client, StartOf("grid")).AwaitResult().success(), "its run failed");
}

// Entries whose names take ten times the room of their values, until the state is full.
void FillWithLongNames(Trial& trial) {
  constexpr int kRowsEach = 12;
  Client& client = trial.client();
  const std::vector<std::string> things = Numbered(std::string(250, 'o'), 1'000);
  client.PutRole("{name: Wordy, types: {thing: []}, state: {'met[thing, thing]': false}}");
  client.Create("Wordy", "wordy", things);
  grpc::Status status;
  for (size_t first = 0; status.ok() && first + kRowsEach < things.size(); first += kRowsEach) {
    v1::UpdateInstanceRequest update;
    update.set_name("wordy");
    for (const std::string& a : std::span(things).subspan(first, kRowsEach)) {
      for (const std::string& b : things) {
        (*update.mutable_state())[absl::StrCat("met[", a, ", ", b, "]")].set_bool_value(true);
      }
    }
    status = Client::Try(client.instances, &v1::InstanceService::Stub::UpdateInstance, update);
  }
  v1::GetInstanceRequest get;
  get.set_name("wordy");
  Client::Call(client.instances, &v1::InstanceService::Stub::GetInstance, get);
  Require(status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED, "the state never filled up");
}

void AddAnObjectToARole(Trial& trial) {
  Client& client = trial.client();
  client.PutRole(StockRole("Growing", Numbered("o", 20'000)));
  for (const std::string& name : Numbered("grower", 4'000)) client.Create("Growing", name, {name});
  client.PutRole(StockRole("Growing", Numbered("o", 20'001)));
  Client::Check(client.TrySet("grower3999", "stock[o20000]", 1));
}

// A version discards 250,000 entries of one instance and a value of 2,000 others. The next has room
// for them again, and so must wait until they are deleted.
void NarrowARole(Trial& trial) {
  Client& client = trial.client();
  const std::string wide = StockRole("Narrowed", {"shared"});
  const std::vector<std::string> things = Numbered("o", 250'000);
  client.PutRole(wide);
  client.Create("Narrowed", "narrowed", things);
  v1::UpdateInstanceRequest update;
  update.set_name("narrowed");
  for (const std::string& thing : things) {
    (*update.mutable_state())["stock[" + thing + "]"].set_int_value(1);
  }
  Client::Call(client.instances, &v1::InstanceService::Stub::UpdateInstance, update);
  for (const std::string& name : Numbered("narrow", 2'000)) {
    client.Create("Narrowed", name);
    Client::Check(client.TrySet(name, "stock[shared]", 1));
  }

  v1::PutRoleRequest put;
  put.mutable_source()->set_text(absl::StrReplaceAll(wide, {{"'stock[thing]': 0, ", ""}}));
  put.set_discard_state(true);
  Client::Call(client.roles, &v1::RoleService::Stub::PutRole, put);
  v1::GetInstanceRequest get;
  get.set_name("narrowed");
  const auto values = [&] {
    return Client::Call(client.instances, &v1::InstanceService::Stub::GetInstance, get)
        .instance()
        .state_size();
  };
  Require(values() == 1, "discarded values are still there");
  client.PutRole(wide);
  Require(values() == 1, "discarded values have come back");
}

void AddATooHeavyGoal(Trial& trial) {
  Client& client = trial.client();
  client.PutRole(StockRole("Nested"));
  client.Create("Nested", "nested", Numbered("o", 300));
  const std::string goal =
      "  - name: cubic\n"
      "    condition: all(stock[a] + stock[b] >= stock[c] for a in thing for b in thing for c in "
      "thing)\n";
  Require(!client.TryPutRole(StockRole("Nested") + goal).ok(), "the put was not refused");
  client.PlanFor("nested");
  v1::DeleteInstanceRequest request;
  request.set_name("nested");
  Client::Call(client.instances, &v1::InstanceService::Stub::DeleteInstance, request);
}

}  // namespace surefoot::bench
