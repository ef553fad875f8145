// Roles of any size in which most actions matter, as YAML. Tests and the benchmark share them.

#pragma once

#include <cstdint>
#include <string>

namespace surefoot {

inline constexpr char kSoldier[] = R"(
name: Soldier
state: {health: 30, ammo: 5}
goals:
  - {name: survive, condition: health > 0, priority: CRITICAL}
  - {name: armed, condition: ammo > 10}
actions:
  - {name: heal, precondition: health <= 50, postcondition: health = 100, fulfills: [survive]}
  - {name: reload, precondition: ammo <= 10, postcondition: ammo = 50, fulfills: [armed]}
)";

// Its states never end, and nothing that the planner knows shows that the goal is out of reach.
inline constexpr char kEndlessCounter[] = R"(
name: Counter
state: {n: 0}
goals: [{name: odd, condition: n % 2 == 1}]
actions:
  - {name: up, postcondition: n += 2}
  - {name: down, postcondition: n -= 2}
)";

// A tree of bools: each item has two recipes that need earlier ones, and some use one up.
std::string Crafter(int items, uint64_t seed);

// Numbers: goods are made from stocks that must first be gathered, many times over.
std::string Trader(int goods, uint64_t seed);

// Goals of three steps each that compete for one purse, which pays for about two thirds of
// them, and now and then for one tool.
std::string Rivals(int goals, uint64_t seed);

// A robot ships one item from each of some rooms, which form a grid. What is shipped is gone for
// good, so calls drop out of reach as the plan is carried out.
std::string Warehouse(int rooms, int items);

// One goal and its action, among this many other variables, each with an action that serves no
// goal.
std::string Sprawl(int variables);

}  // namespace surefoot
