// An agent whose goal is three steps away, bound to the role in door.yaml. Run it from examples/.
#include <iostream>

#include "absl/strings/str_join.h"
#include "surefoot/bind.h"

namespace sf = surefoot::client;

struct Visitor {
  bool has_key = false;
  bool door_unlocked = false;
  bool inside_room = false;

  void FindKey(sf::Context& step) {
    has_key = true;
    step.set_output("it was under the mat");
  }

  void UnlockDoor(sf::Context& step) {
    door_unlocked = true;
    step.set_output("the key turns");
  }

  void EnterRoom(sf::Context& step) {
    inside_room = true;
    step.set_output("inside");
  }
};

absl::Status Visit() {
  const auto client = sf::Client::Connect();
  if (!client.ok()) return client.status();

  Visitor visitor;
  auto agent = sf::Bind(visitor)
                   .Field("hasKey", &Visitor::has_key)
                   .Field("doorUnlocked", &Visitor::door_unlocked)
                   .Field("insideRoom", &Visitor::inside_room)
                   .Action("findKey", &Visitor::FindKey)
                   .Action("unlockDoor", &Visitor::UnlockDoor)
                   .Action("enterRoom", &Visitor::EnterRoom)
                   .Attach(*client, {.role = sf::RoleFile{"door.yaml"}});
  if (!agent.ok()) return agent.status();

  const auto executed = agent->Think({.on_step = [](const surefoot::v1::StepResult& step) {
    std::cout << "  " << step.step() << ". " << step.action() << ": " << step.output() << '\n';
  }});
  if (!executed.ok()) return executed.status();
  std::cout << absl::StrJoin(*executed, ", ") << '\n';
  return absl::OkStatus();
}

int main() {
  std::cout << std::unitbuf;
  const absl::Status status = Visit();
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
