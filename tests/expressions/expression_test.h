#pragma once

#include "gmock/gmock.h"
#include "planner/expressions/checker.h"
#include "tests/roles/test_role.h"

namespace surefoot {

class ExpressionTest : public testing::Test {
 protected:
  // As a condition, or else as a number.
  Expression Checked(const std::string& text) {
    std::optional<Expression> checked = checker.Condition(text);
    if (!checked) checked = checker.Number(text);
    if (!checked) throw std::runtime_error(text + ": " + checker.mistakes().at(0).message);
    return *checked;
  }

  const State state = StateOfRole(R"(
name: Sample
types: {room: [hall, lab], vault: {parent: room, objects: [safe-1]}, key: [brass], ghost: []}
state:
  t: true
  f: false
  u: {type: bool}
  n: 7
  un: {type: int}
  x: 0.5
  big: 9223372036854775807
  santé: 3
  has-key: true
  min: 2
  s: it's
  mood: {values: [calm, angry], initial: calm}
  at: {type: room, initial: lab}
  lost: {type: room}
  open[room]: false
  open[lab]: true
  far[room, room]: {type: int}
  far[hall, lab]: 4
)");
  const Vocabulary& vocabulary = state.world().role().vocabulary;
  Checker checker{vocabulary, state.world().objects()};
};

}  // namespace surefoot
