#include "tests/search/random_errand.h"

#include <random>
#include <vector>

#include "absl/strings/str_cat.h"

namespace surefoot {
namespace {

using Texts = std::vector<std::string>;

// Fills each $ with a number from 1 to 3 and each @ with a place, in order.
class ErrandWriter {
 public:
  explicit ErrandWriter(uint64_t seed) : random_(seed) {}

  std::string Write() {
    Add(R"(
name: Errand
types: {place: [home, mill, wood, fair]}
state:
  at: {type: place, initial: @}
  x[place]: $
  x[wood]: -$
  x[fair]: 1$
  price[place]: 0
  price[@]: $
  road[place, place]: true
  road[home, fair]: false
  road[mill, wood]: false
  fuel: $
  logs: 0
  boards: 0
  coins: 0
  axe: false
  gate: false
  order: {values: [open, packed, sent], initial: open}
  tool: {values: [hand, saw], initial: hand}
invariants: [logs + boards <= 3, coins <= 4, fuel >= 0]
goals:
)");
    Add(Pick({"- {name: rich, condition: coins >= $}\n",
              "- {name: sent, condition: order == 'sent'}\n"}));
    Add(Pick({"- {name: stocked, condition: boards >= $}\n", "- {name: back, condition: at == @}\n",
              "- {name: tidy, condition: tool == 'hand' and logs == 0}\n"}));
    Add("actions:\n- {name: go, parameters: {to: place}, cost: '1 + abs(x[to] - x[at])', ");
    Add(Pick({"precondition: at != to, postcondition: at = to}\n",
              "precondition: 'road[at, to]', postcondition: at = to; fuel -= 1}\n",
              "precondition: gate or to != @, postcondition: at = to}\n"}));
    Add(R"(
- {name: refuel, precondition: at == @ and fuel < 3, postcondition: 'fuel = min(3, fuel + $)'}
- {name: unbar, precondition: at == @ and not gate, postcondition: gate = true, cost: $}
- {name: chop, precondition: at == @, postcondition: 'logs += axe ? 2 : 1', cost: $}
- {name: buyAxe, precondition: coins >= 1 and not axe, postcondition: coins -= 1; axe = true}
- {name: takeSaw, precondition: tool == 'hand', postcondition: tool = 'saw'}
- {name: dropSaw, precondition: tool == 'saw', postcondition: tool = 'hand'}
- {name: saw, precondition: tool == 'saw' and logs >= 1, postcondition: logs -= 1; boards += 1}
- {name: pack, precondition: order == 'open' and boards >= $, postcondition: order = 'packed'; boards -= 1}
- {name: send, precondition: order == 'packed' and at == @, postcondition: order = 'sent'}
- {name: sell, precondition: 'price[at] > 0 and boards >= 1', cost: $, )");
    Add(Pick({"postcondition: 'boards -= 1; coins += price[at]'}\n",
              "postcondition: 'boards = 0; coins += boards'}\n"}));
    return text_;
  }

 private:
  std::string Pick(const Texts& texts) { return texts[random_() % texts.size()]; }

  void Add(const std::string& pattern) {
    for (const char letter : pattern) {
      if (letter == '$') {
        absl::StrAppend(&text_, 1 + random_() % 3);
      } else if (letter == '@') {
        text_ += Pick({"home", "mill", "wood", "fair"});
      } else {
        text_ += letter;
      }
    }
  }

  std::mt19937_64 random_;
  std::string text_;
};

}  // namespace

std::string RandomErrand(uint64_t seed) { return ErrandWriter(seed).Write(); }

}  // namespace surefoot
