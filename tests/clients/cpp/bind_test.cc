// What is particular to C++: binding a struct. The tests in the folder above cover the protocol.
#include "surefoot/bind.h"

#include <future>
#include <map>
#include <random>
#include <stdexcept>
#include <thread>
#include <unordered_map>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/surefootd.h"

namespace surefoot::client {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

v1::Source RoleText(const std::string& text) {
  v1::Source source;
  source.set_text(text);
  return source;
}

class BindTest : public ::testing::Test {
 protected:
  void Update(const std::string& name, const v1::Value& value) {
    v1::UpdateInstanceRequest request;
    request.set_name("agent");
    (*request.mutable_state())[name] = value;
    ASSERT_EQ(client_.Call<v1::UpdateInstanceResponse>(request).status(), absl::OkStatus());
  }

  v1::Value Stored(const std::string& name) {
    v1::GetInstanceRequest request;
    request.set_name("agent");
    return ValueIn(client_.Call<v1::GetInstanceResponse>(request)->instance().state(), name);
  }

  testing::Surefootd server_;
  Client client_ = *Client::Connect({.address = server_.address(), .use_environment = false});
};

struct Soldier {
  int health = 30;
  uint8_t ammo = 5;

  void Heal() { health = 100; }
  void Reload() { ammo = 50; }
};

class SoldierTest : public BindTest {
 protected:
  template <typename Reload>
  absl::StatusOr<Agent> Attach(Soldier& soldier, Reload reload) {
    return Bind(soldier)
        .Field("health", &Soldier::health)
        .Field("ammo", &Soldier::ammo)
        .Action("heal", &Soldier::Heal)
        .Action("reload", reload)
        .Attach(client_, {.role = RoleFile{SUREFOOT_SOURCE_DIR "/examples/soldier.yaml"},
                          .instance = "agent"});
  }

  Soldier soldier_;
};

TEST_F(SoldierTest, HealsAndReloadsOnceEvenIfRestarted) {
  EXPECT_THAT(*Attach(soldier_, &Soldier::Reload)->Think(), ElementsAre("heal", "reload"));
  Soldier restarted;
  auto agent = Attach(restarted, &Soldier::Reload);
  EXPECT_EQ(restarted.health, 100);
  EXPECT_THAT(*agent->Think(), IsEmpty());
}

TEST_F(BindTest, AWorkerOwnsItsObjectsAndReportsWhatTheyObserve) {
  struct Ticket {
    int amount = 0;
    Json order;

    void LookUp(Context& context) { order.text = R"({"for":")" + context.instance() + R"("})"; }
  };
  const auto bind = [](const v1::Instance& /*instance*/) {
    return Bind(std::make_shared<Ticket>())
        .Field("amount", &Ticket::amount)
        .Field("order", &Ticket::order)
        .Action("lookUp", &Ticket::LookUp)
        .Build();
  };
  v1::PutRoleRequest put;
  *put.mutable_source() = RoleText(R"(
      name: Ticket
      state: {amount: {type: int}, order: {type: json}}
      goals: [{name: found, condition: known(amount) and known(order)}]
      actions: [{name: lookUp, observes: [amount, order]}])");
  ASSERT_EQ(client_.Call<v1::PutRoleResponse>(put).status(), absl::OkStatus());
  const std::jthread worker([&](const std::stop_token& stop) {
    EXPECT_EQ(Serve(client_, bind, {.role = RoleName{"Ticket"}, .concurrency = 4, .stop = stop}),
              absl::OkStatus());
  });
  for (int i = 0; i < 20; ++i) ASSERT_TRUE(client_.Start("Ticket", std::to_string(i)).ok());
  for (int i = 0; i < 20; ++i) {
    const absl::StatusOr<v1::Instance> ticket = client_.Wait(std::to_string(i), absl::Minutes(1));
    ASSERT_EQ(ticket.status(), absl::OkStatus());
    EXPECT_EQ(ticket->status().code(), v1::STATUS_CODE_DONE);
    EXPECT_TRUE(ValueIn(ticket->state(), "amount").has_int_value());
    EXPECT_THAT(ValueIn(ticket->state(), "order").json_value(), HasSubstr(ticket->name()));
  }
}

TEST_F(BindTest, TextThatIsNotUtf8IsRefusedBeforeItIsSent) {
  struct Note {
    std::string text;
  } note;
  auto agent = Bind(note)
                   .Field("text", &Note::text)
                   .Attach(client_, {.role = RoleText("{name: Note, state: {text: ''}}")});
  note.text = "\xff";
  EXPECT_THAT(std::string(agent->Think().status().message()), HasSubstr("not UTF-8"));
  note.text = "mended";
  EXPECT_EQ(agent->Think().status(), absl::OkStatus());
}

TEST_F(SoldierTest, TakesInAnOutsideUpdate) {
  auto agent = Attach(soldier_, &Soldier::Reload);
  Update("health", ToValue(80));
  EXPECT_THAT(*agent->Think(), ElementsAre("reload"));
  EXPECT_EQ(soldier_.health, 80);
}

TEST_F(SoldierTest, AFailedRunCarriesItsReasonAndResult) {
  const auto jam = [](Soldier&) { return absl::InternalError("jammed"); };
  const std::optional<v1::RunResult> result = FailedRunOf(Attach(soldier_, jam)->Think().status());
  ASSERT_TRUE(result);
  EXPECT_EQ(result->failure(), v1::FAILURE_ACTION_FAILED);
  EXPECT_EQ(result->state().at("health").int_value(), 100);
}

TEST_F(SoldierTest, AnExceptionIsAFailedStepEvenIfItsTextIsNotUtf8) {
  auto agent = Attach(soldier_, [](Soldier&) { throw std::runtime_error("enrayé \xff\xfe"); });
  const auto result = agent->ExecuteViaHandle();
  ASSERT_EQ(result.status(), absl::OkStatus());
  EXPECT_EQ(result->steps(1).status(), v1::STEP_STATUS_ACTION_FAILED);
  EXPECT_EQ(result->steps(1).message(), "std::runtime_error: enrayé ");
}

TEST_F(SoldierTest, AFutureIsWaitedForAndCanWatchForCancellation) {
  std::stop_source stop;
  auto agent = Attach(soldier_, [&](Soldier& soldier, Context& context) {
    return std::async(std::launch::async, [&] {
      EXPECT_FALSE(context.cancelled());
      stop.request_stop();
      EXPECT_TRUE(context.WaitForCancellation(absl::Minutes(5)));
      soldier.Reload();
    });
  });
  EXPECT_TRUE(absl::IsCancelled(agent->Think({.stop = stop.get_token()}).status()));
  EXPECT_EQ(Stored("ammo").int_value(), 50);
  EXPECT_THAT(*agent->Think(), IsEmpty());
}

TEST_F(SoldierTest, AHookThatThrowsLeavesNoDoubt) {
  auto agent = Attach(soldier_, &Soldier::Reload);
  const RunOptions throwing{.on_step = [](const auto&) { throw std::logic_error("oops"); }};
  EXPECT_THROW(agent->Think(throwing).IgnoreError(), std::logic_error);
  EXPECT_THAT(*agent->Think(), ElementsAre("reload"));
}

TEST_F(SoldierTest, AValueThatAFieldCannotHoldIsAnError) {
  auto agent = Attach(soldier_, &Soldier::Reload);
  Update("ammo", ToValue(256));
  EXPECT_THAT(agent->Think().status().ToString(), HasSubstr("ammo cannot hold"));
  EXPECT_EQ(Stored("ammo").int_value(), 256);
}

TEST_F(SoldierTest, NorDoesSuchAValueKeepAResultFromTheService) {
  std::stop_source stop;
  auto agent = Attach(soldier_, [&](Soldier& soldier) {
    Update("health", ToValue(int64_t{1} << 40));
    stop.request_stop();
    soldier.Reload();
  });
  EXPECT_FALSE(agent->Think({.stop = stop.get_token()}).ok());
  EXPECT_EQ(Stored("ammo").int_value(), 50);
  EXPECT_THAT(agent->Think().status().ToString(), HasSubstr("health cannot hold"));
  Update("health", ToValue(100));
  EXPECT_THAT(*agent->Think(), IsEmpty());
}

TEST_F(SoldierTest, ASensorMayGiveAFutureAndSetAField) {
  const auto examine = [](Soldier& soldier) {
    soldier.ammo = 60;
    return std::async(std::launch::deferred, [] { return 90; });
  };
  auto agent =
      Bind(soldier_)
          .Sensor("health", examine)
          .Field("ammo", &Soldier::ammo)
          .Action("heal", &Soldier::Heal)
          .Action("reload", &Soldier::Reload)
          .Attach(client_, {.role = RoleFile{SUREFOOT_SOURCE_DIR "/examples/soldier.yaml"}});
  EXPECT_THAT(agent->Plan()->steps(), IsEmpty());
}

TEST_F(SoldierTest, MaintainWakesOnAChangeAndStopsFromAnotherThread) {
  auto agent = Attach(soldier_, &Soldier::Reload);
  std::atomic<int> steps = 0;
  const std::jthread loop([&](const std::stop_token& stop) {
    const RunOptions run{.on_step = [&](const auto&) { ++steps; }, .stop = stop};
    EXPECT_EQ(agent->Maintain({.run = run, .period = absl::InfiniteDuration()}), absl::OkStatus());
  });
  ASSERT_TRUE(testing::Eventually([&] { return steps == 2; }));
  Update("health", ToValue(10));
  EXPECT_TRUE(testing::Eventually([&] { return steps == 3; }));
}

TEST_F(SoldierTest, EveryMistakeInABindingIsNamed) {
  const auto agent =
      Bind(soldier_)
          .Field("helth", &Soldier::health)
          .Action("reload", [](Soldier&, const std::string& /*weapon*/) {})
          .Attach(client_, {.role = RoleFile{SUREFOOT_SOURCE_DIR "/examples/soldier.yaml"}});
  EXPECT_THAT(agent.status().ToString(),
              AllOf(HasSubstr("no variable helth"), HasSubstr("heal has no body"),
                    HasSubstr("reload has 0 parameters, but its body takes 1")));
}

TEST_F(BindTest, ErrorsKeepTheirReasons) {
  const auto missing = Agent::Attach(client_, {}, {.role = RoleName{"Nobody"}});
  EXPECT_EQ(ReasonOf(missing.status()), v1::ERROR_REASON_ROLE_NOT_FOUND);
  EXPECT_THAT(Agent::Attach(client_, {}, {.role = RoleFile{"nowhere.yaml"}}).status().ToString(),
              HasSubstr("cannot read nowhere.yaml"));
}

struct Robot {
  std::string at = "hall";
  std::optional<double> charge;
  std::unordered_map<std::string, bool> visited;
  std::map<std::string, std::map<std::string, int>> distance = {{"hall", {{"lab", 4}}}};
  absl::StatusOr<std::map<std::string, int>> heat = std::map<std::string, int>{{"lab", 30}};

  absl::StatusOr<std::map<std::string, int>> Heat() const { return heat; }

  void Move(const std::string& from, std::string_view to, Context& context) {
    context.set_output(from);
    at = to;
    visited[at] = true;
  }
};

constexpr char kRobotRole[] = R"(
name: Robot
types: {room: [hall, lab]}
state:
  at: {type: room}
  charge: {type: double}
  visited[room]: false
  distance: {keys: [room, room], type: int}
  heat: {keys: [room], type: int}
goals: [{name: explored, condition: 'visited[lab]'}]
actions:
  - name: move
    parameters: {from: room, to: room}
    precondition: at == from and distance[from, to] < 5
    postcondition: at = to, visited[to] = true
)";

TEST_F(BindTest, MapsOptionalsSensorsAndParameters) {
  Robot robot;
  auto agent = Bind(robot)
                   .Field("at", &Robot::at)
                   .Field("charge", &Robot::charge)
                   .Field("visited", &Robot::visited)
                   .Field("distance", &Robot::distance)
                   .Sensor("heat", &Robot::Heat)
                   .Action("move", &Robot::Move)
                   .Attach(client_, {.role = RoleText(kRobotRole), .instance = "agent"});
  ASSERT_EQ(agent.status(), absl::OkStatus());
  EXPECT_EQ(robot.visited.size(), 2);
  Update("charge", ToValue(0.5));
  Update("distance[lab, hall]", ToValue(9));
  EXPECT_THAT(*agent->Think(), ElementsAre("move"));
  EXPECT_EQ(robot.at, "lab");
  EXPECT_EQ(robot.charge, 0.5);
  EXPECT_THAT(robot.distance["lab"], ElementsAre(Pair("hall", 9)));
  EXPECT_EQ(Stored("heat[lab]").int_value(), 30);

  robot.charge.reset();
  robot.distance.erase("hall");
  robot.heat = absl::UnavailableError("unplugged");
  EXPECT_THAT(*agent->Think(), IsEmpty());
  for (const char* name : {"charge", "distance[hall, lab]", "heat[lab]"}) {
    EXPECT_TRUE(IsUnknown(Stored(name))) << name;
  }
}

template <template <typename...> typename Map>
void CheckThatChangesAddUpToEntries() {
  std::mt19937_64 random(7);
  const auto key = [&] { return std::string(1, static_cast<char>('a' + random() % 3)); };
  Map<std::string, Map<std::string, int>> table;
  internal::StructField field("t", table);
  State replica;
  for (int round = 0; round < 2000; ++round) {
    const std::vector<std::string> keys = {key(), key()};
    const int number = static_cast<int>(random() % 3);
    switch (random() % 4) {
      case 0:
        table[keys[0]][keys[1]] = number;
        break;
      case 1:
        table.erase(keys[0]);
        break;
      default:
        replica[FlatName("t", keys)] = number == 0 ? v1::Value() : ToValue(number);
        ASSERT_TRUE(field.Set(FlatName("t", keys), replica[FlatName("t", keys)]));
    }
    State changes;
    field.TakeChanges(changes);
    for (const auto& [name, value] : changes) {
      ASSERT_FALSE(SameValue(ValueIn(replica, name), value)) << name << " did not change";
      replica[name] = value;
    }
    const std::vector<std::string> probe = {key(), key()};
    const bool present = table.contains(probe[0]) && table[probe[0]].contains(probe[1]);
    ASSERT_TRUE(SameValue(ValueIn(replica, FlatName("t", probe)),
                          present ? ToValue(table[probe[0]][probe[1]]) : v1::Value()));
  }
}

TEST(StructFieldTest, ItsChangesAddUpToItsEntries) {
  CheckThatChangesAddUpToEntries<std::map>();
  CheckThatChangesAddUpToEntries<std::unordered_map>();
}

TEST(ExamplesTest, TheDemoAgentsReachTheirGoals) {
  const testing::Surefootd server;
  for (const auto& [example, last_line] :
       {std::pair("soldier", "\nheal, reload\n"),
        std::pair("door", "\nfindKey, unlockDoor, enterRoom\n")}) {
    testing::Process agent({"/usr/bin/env", "-C", SUREFOOT_SOURCE_DIR "/examples",
                            std::string(SUREFOOT_BIN_DIR "/../examples/example_") + example},
                           {"SUREFOOT_SERVER=" + server.address()});
    EXPECT_EQ(agent.Wait(), 0) << agent.Stderr();
    EXPECT_THAT(agent.Stdout(), ::testing::EndsWith(last_line));
  }
}

}  // namespace
}  // namespace surefoot::client
