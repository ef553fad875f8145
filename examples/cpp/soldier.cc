// The smallest agent: a struct, bound to the role in soldier.yaml. Run it from examples/.
#include <iostream>

#include "absl/strings/str_join.h"
#include "surefoot/bind.h"

namespace sf = surefoot::client;

struct Soldier {
  int health = 30;
  int ammo = 5;

  void Heal() { health = 100; }
  void Reload() { ammo = 50; }
};

absl::Status Fight() {
  const auto client = sf::Client::Connect();
  if (!client.ok()) return client.status();

  Soldier soldier;
  auto agent = sf::Bind(soldier)
                   .Field("health", &Soldier::health)
                   .Field("ammo", &Soldier::ammo)
                   .Action("heal", &Soldier::Heal)
                   .Action("reload", &Soldier::Reload)
                   .Attach(*client, {.role = sf::RoleFile{"soldier.yaml"}});
  if (!agent.ok()) return agent.status();

  const auto executed = agent->Think({.on_step = [&](const surefoot::v1::StepResult& step) {
    std::cout << "  " << step.step() << ". " << step.action() << ": health " << soldier.health
              << ", ammo " << soldier.ammo << '\n';
  }});
  if (!executed.ok()) return executed.status();
  std::cout << absl::StrJoin(*executed, ", ") << '\n';
  return absl::OkStatus();
}

int main() {
  std::cout << std::unitbuf;
  const absl::Status status = Fight();
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
