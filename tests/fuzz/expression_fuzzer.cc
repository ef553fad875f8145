// Checks the input as a condition, a number and a postcondition. What passes must print as text
// that checks to the same tree, and evaluate to a value of its type.

#include <cstdint>

#include "planner/expressions/checker.h"
#include "planner/expressions/printer.h"
#include "tests/fuzz/expectations.h"

namespace surefoot {
namespace {

constexpr char kVocabulary[] = R"(
name: Fuzzed
types: {room: [hall, lab], vault: {parent: room, objects: [safe-1, n]}, key: []}
state:
  a: true
  b: {type: bool}
  n: 9223372036854775807
  m: -3
  x: 0.5
  s: text
  has-key: false
  mood: {values: [calm, angry], initial: calm}
  at: {type: room, initial: lab}
  open[room]: false
  open[lab]: true
  far[room, room]: {type: int}
  far[hall, lab]: 2
)";

// Printing may add a level or two, so text at a limit need not read back.
bool IsNearLimit(std::string_view text) { return text.size() > 450; }

void TryExpression(std::string_view text, const State& state) {
  const World& world = state.world();
  const Vocabulary& vocabulary = world.role().vocabulary;
  const std::vector<Parameter> parameters = {{"to", vocabulary.type_ids.at("room")}};
  const Arguments arguments = {world.objects().Find("hall")};
  Checker checker(vocabulary, world.objects());
  for (const auto check : {&Checker::Condition, &Checker::Number}) {
    const std::optional<Expression> checked = (checker.*check)(text, parameters);
    Require(checked.has_value() == checker.mistakes().empty(), "a refusal has a reason");
    for (const auto& [span, message, hint] : checker.mistakes()) {
      Require(0 <= span.begin && span.begin <= span.end && span.end <= std::ssize(text),
              "a mistake is within the text", message);
      Require(Printable(message + hint) == message + hint, "a mistake is safe to print", message);
    }
    if (!checked) continue;
    const std::string printed = ToString(*checked, vocabulary, parameters);
    Require((checker.*check)(printed, parameters) == checked || IsNearLimit(printed),
            "an expression reads back", printed);
    if (WorkOf(*checked, world.objects()) > kMaxFuzzedWork) continue;
    const Value value = Evaluate(*checked, state, arguments);
    Require(!value.known() || value.type() == checked->type, "a value has its type", printed);
  }
  const auto postcondition = checker.Postcondition(text, parameters);
  if (!postcondition) return;
  for (const Assignment& assignment : *postcondition) {
    const std::string printed = ToString(assignment, vocabulary, parameters);
    const auto again = checker.Postcondition(printed, parameters);
    Require((again && again->front() == assignment) || IsNearLimit(printed),
            "an assignment reads back", printed);
  }
}

}  // namespace
}  // namespace surefoot

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const surefoot::State state(
      *surefoot::World::Create(surefoot::ReadRoleFile(surefoot::kVocabulary, "").role));
  surefoot::TryExpression({reinterpret_cast<const char*>(data), size}, state);
  return 0;
}
