#include "tests/search/random_amounts.h"

#include <array>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/expressions/value.h"

namespace surefoot {
namespace {

using Texts = std::vector<std::string>;

constexpr std::array kDenominators = {10, 100, 3, 60, 7, 1000, 100'000'000};

// In a pattern, # is an amount, ~ an amount as a value in YAML, @ a variable and ^ a comparison.
class AmountsWriter {
 public:
  explicit AmountsWriter(uint64_t seed)
      : random_(seed), denominator_(kDenominators[seed % kDenominators.size()]) {}

  TwinRoles Write() && {
    Add("name: Amounts\nstate: {x: ~, y: ~, z: ~, done: false}\n");
    Add("invariants: [x + y + z <= # + # + # + #, x >= 0, y >= 0, z >= 0]\ngoals:\n");
    for (const char* name : {"first", "second"}) {
      Add(absl::StrCat("  - {name: ", name, ", condition: '"));
      AddCondition();
      Add(Pick({"'}\n", " and done'}\n"}));
    }
    Add("actions:\n  - {name: finish, postcondition: done = true, precondition: '");
    AddCondition();
    Add("'}\n");
    for (int action = 0; action < 4; ++action) {
      Add(absl::StrCat("  - {name: a", action, ", cost: ", 1 + random_() % 3,
                       ", postcondition: '"));
      Add(Pick({"x += #", "y += #", "z -= #", "x -= #; y += #", "y -= #; z += #",
                "x = max(0, x - #)", "z = min(# + #, z + #)", "y = 2 * x - #", "z = (z + x) % #",
                "x += y; y = #"}));
      Add("', precondition: '");
      if (random_() % 2 == 0) Add("true or ");
      AddCondition();
      Add("'}\n");
    }
    return std::move(twins_);
  }

 private:
  std::string Pick(const Texts& texts) { return texts[random_() % texts.size()]; }

  void AddCondition() {
    Add(Pick({"@ ^ #", "@ ^ #", "@ ^ # + #", "@ + @ ^ #", "3 * @ ^ @ + #", "@ - # ^ @",
              "@ % # == 0", "floor(@ / #) ^ 2", "ceil(@ / #) ^ 3", "abs(@ - #) ^ #"}));
  }

  void Add(const std::string& pattern) {
    for (const char letter : pattern) {
      if (letter == '#' || letter == '~') {
        AddAmount(/*as_value=*/letter == '~');
        continue;
      }
      std::string text(1, letter);
      if (letter == '@') text = Pick({"x", "y", "z"});
      if (letter == '^') text = Pick({"<", "<=", ">", ">=", "==", "==", "!="});
      twins_.in_doubles += text;
      twins_.in_ints += text;
    }
  }

  void AddAmount(bool as_value) {
    const int units = 1 + static_cast<int>(random_() % 5);
    absl::StrAppend(&twins_.in_ints, units);
    twins_.in_doubles += as_value || denominator_ % 3 != 0
                             ? ToString(Value::Double(static_cast<double>(units) / denominator_))
                             : absl::StrCat("(", units, " / ", denominator_, ")");
  }

  std::mt19937_64 random_;
  const int denominator_;
  TwinRoles twins_;
};

}  // namespace

TwinRoles RandomAmounts(uint64_t seed) { return AmountsWriter(seed).Write(); }

}  // namespace surefoot
