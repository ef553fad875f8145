#include "tests/search/generated_roles.h"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace surefoot {
namespace {

using absl::StrCat;

class Draft {
 public:
  Draft(std::string name, uint64_t seed) : name_(std::move(name)), random_(seed) {}

  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  void Variable(const std::string& name, const std::string& initial) {
    absl::StrAppend(&state_, "  ", name, ": ", initial, "\n");
  }
  void Goal(const std::string& name, const std::string& condition) {
    absl::StrAppend(&goals_, "  - {name: ", name, ", condition: \"", condition, "\"}\n");
  }
  void Action(const std::string& name, const std::string& needs, const std::string& does) {
    absl::StrAppend(&actions_, "  - {name: ", name, ", precondition: \"", needs,
                    "\", postcondition: \"", does, "\", cost: ", Between(1, 4), "}\n");
  }

  std::string Yaml() const {
    return StrCat("name: ", name_, "\nstate:\n", state_, "goals:\n", goals_, "actions:\n",
                  actions_);
  }

 private:
  std::string name_;
  std::mt19937_64 random_;
  std::string state_;
  std::string goals_;
  std::string actions_;
};

}  // namespace

std::string Crafter(int items, uint64_t seed) {
  Draft role("Crafter", seed);
  for (int item = 0; item < items; ++item) {
    const std::string name = StrCat("item", item);
    role.Variable(name, "false");
    const auto earlier = [&] {
      return StrCat("item", role.Between(std::max(item - 5, 0), item - 1));
    };
    for (const char* recipe : {"make_", "forge_"}) {
      std::string needs = "not " + name;
      std::string does = name + " = true";
      if (item >= 2) {
        needs += " and " + earlier();
        const std::string second = earlier();
        needs += " and " + second;
        if (recipe[0] == 'f' && role.Between(0, 1) == 0) does += ", " + second + " = false";
      }
      role.Action(recipe + name, needs, does);
    }
  }
  role.Goal("crafted", StrCat("item", items - 1, " and item", items - 2, " and item", items - 3));
  return role.Yaml();
}

std::string Trader(int goods, uint64_t seed) {
  Draft role("Trader", seed);
  std::vector<std::string> orders;
  for (int good = 0; good < goods; ++good) {
    const std::string stock = StrCat("stock", good);
    const std::string other = StrCat("stock", (good + 1) % goods);
    const std::string name = StrCat("good", good);
    role.Variable(stock, StrCat(role.Between(0, 3)));
    role.Variable(name, "0");
    role.Action("gather_" + stock, stock + " < 20", StrCat(stock, " += ", role.Between(1, 3)));
    const int much = role.Between(2, 5);
    role.Action("make_" + name, StrCat(stock, " >= ", much, " and ", other, " >= 1"),
                StrCat(stock, " -= ", much, ", ", other, " -= 1, ", name, " += 1"));
    orders.push_back(StrCat(name, " >= ", role.Between(1, 2)));
  }
  role.Goal("orders", absl::StrJoin(orders, " and "));
  return role.Yaml();
}

std::string Rivals(int goals, uint64_t seed) {
  Draft role("Rivals", seed);
  role.Variable("gold", StrCat(goals * 3));
  for (int goal = 0; goal < goals; ++goal) {
    const std::string stage = StrCat("stage", goal);
    const std::string tool = StrCat("tool", goal / 5);
    role.Variable(stage, "0");
    if (goal % 5 == 0) role.Variable(tool, "true");
    role.Goal(StrCat("goal", goal), stage + " == 3");
    role.Action(StrCat("prepare", goal), stage + " == 0", stage + " = 1");
    const int price = role.Between(3, 7);
    role.Action(StrCat("buy", goal), StrCat(stage, " == 1 and gold >= ", price),
                StrCat(stage, " = 2, gold -= ", price));
    const bool wears_out = goal % 5 == 1 || goal % 5 == 3;
    role.Action(StrCat("finish", goal), stage + " == 2" + (wears_out ? " and " + tool : ""),
                stage + " = 3" + (wears_out ? ", " + tool + " = false" : ""));
  }
  return role.Yaml();
}

std::string Warehouse(int rooms, int items) {
  constexpr int kRoomsInARow = 8;
  std::string yaml = "name: Warehouse\ntypes:\n  room:\n";
  std::string facts;
  for (int room = 0; room < rooms; ++room) {
    absl::StrAppend(&yaml, "    - r", room, "\n");
    for (const int other : {room % kRoomsInARow == 0 ? -1 : room - 1, room - kRoomsInARow}) {
      if (other < 0) continue;
      absl::StrAppend(&facts, "  door[r", room, ", r", other, "]: true\n");
      absl::StrAppend(&facts, "  door[r", other, ", r", room, "]: true\n");
    }
  }
  yaml += "  item:\n";
  for (int item = 0; item < items; ++item) {
    absl::StrAppend(&yaml, "    - i", item, "\n");
    absl::StrAppend(&facts, "  lies[i", item, ", r", (7 * item + 3) % rooms, "]: true\n");
  }
  return absl::StrCat(yaml, R"(state:
  at: {type: room, initial: r0}
  free: true
  door[room, room]: false
  lies[item, room]: false
  held[item]: false
  shipped[item]: false
)",
                      facts, R"(goals:
  - name: done
    condition: all(shipped[i] for i in item)
actions:
  - name: move
    parameters: {to: room}
    precondition: door[at, to]
    postcondition: at = to
  - name: lift
    parameters: {i: item, r: room}
    precondition: free and at == r and lies[i, r]
    postcondition: held[i] = true, lies[i, r] = false, free = false
  - name: drop
    parameters: {i: item, r: room}
    precondition: held[i] and at == r
    postcondition: held[i] = false, lies[i, r] = true, free = true
  - name: ship
    parameters: {i: item}
    precondition: held[i] and at == r0
    postcondition: held[i] = false, shipped[i] = true, free = true
)");
}

std::string Sprawl(int variables) {
  Draft role("Sprawl", 0);
  role.Variable("ammo", "5");
  role.Goal("armed", "ammo > 10");
  role.Action("reload", "ammo <= 10", "ammo = 50");
  for (int i = 0; i < variables; ++i) {
    const std::string name = StrCat("other", i);
    role.Variable(name, "0");
    role.Action("bump_" + name, "ammo > 0", name + " += 1");
  }
  return role.Yaml();
}

}  // namespace surefoot
