#include "tests/search/explanation_checker.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "gtest/gtest.h"
#include "planner/expressions/checker.h"
#include "planner/expressions/reads.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/messages.h"

namespace surefoot {
namespace {

constexpr size_t kMostStatesAfterRemedy = 25;

bool IsTrue(const Expression& condition, const State& state) {
  return Evaluate(condition, state).is_true();
}

bool Share(const std::vector<VariableId>& some, const std::vector<VariableId>& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

class ObstacleChecker {
 public:
  ObstacleChecker(const State& start, std::span<const Call> excluded, const Exhaustive& truth,
                  const v1::GoalVerdict& verdict, int goal)
      : start_(start),
        world_(start.world()),
        excluded_(excluded),
        truth_(truth),
        verdict_(verdict),
        obstacle_(verdict.obstacle()),
        goal_(goal) {}

  void Check() const {
    for (int link = 0; link < obstacle_.chain_size(); ++link) CheckLink(link);
    CheckKind();
    for (const std::string& name : verdict_.unknown_variables()) {
      EXPECT_FALSE(start_.Get(SlotOf(name)).known()) << name;
    }
    for (const std::string& name : verdict_.waits_for()) {
      EXPECT_TRUE(world_.VariableOf(SlotOf(name)).external) << name;
    }
    CheckRemedies();
  }

 private:
  Slot SlotOf(const std::string& name) const { return world_.FindSlot(name).value(); }
  const Expression& goal() const { return world_.role().goals[goal_].condition; }

  // Nothing for a text that was cut short, or that has an unknown constant.
  std::optional<Expression> ConditionOf(int link) const {
    const std::string& text = obstacle_.chain(link).condition();
    if (text.find("…") != std::string::npos || text.find("unknown") != std::string::npos) return {};
    Checker checker(world_.role().vocabulary, world_.objects());
    std::optional<Expression> condition = checker.Condition(text);
    // A copy can compare a string with what is not among its `values`, which no role may.
    EXPECT_TRUE(condition || text.find('"') != std::string::npos) << text;
    return condition;
  }

  Call CallOf(int link) const {
    const v1::Need& need = obstacle_.chain(link);
    const std::vector<std::string> arguments(need.arguments().begin(), need.arguments().end());
    return world_.FindCall(need.action(), arguments).value();
  }

  void CheckLink(int link) const {
    SCOPED_TRACE(testing::Message() << "link " << link);
    if (link > 0) {
      EXPECT_EQ(std::ranges::count(excluded_, CallOf(link)), 0);
      EXPECT_NE(obstacle_.chain(link).condition(), "false");
    }
    const bool is_last = link + 1 == obstacle_.chain_size();
    if (is_last && obstacle_.kind() == v1::OBSTACLE_KIND_INVARIANT) return;
    const std::optional<Expression> condition = ConditionOf(link);
    if (!condition) return;
    for (const Exhaustive::Reached& reached : truth_.reached()) {
      ASSERT_FALSE(IsTrue(*condition, reached.state)) << "it can be brought about";
    }
    const std::optional<Expression> above = link > 0 ? ConditionOf(link - 1) : std::nullopt;
    if (link > 0 && !above) return;
    const Call call = link > 0 ? CallOf(link) : Call();
    const Action& action = world_.role().actions[call.action];
    if (above) {
      EXPECT_TRUE(Share(VariablesRead(*above), VariablesChanged(action)));
    }
    // Of several assignments that may meet, a link follows only one.
    const auto is_conditional = [](const Assignment& one) { return one.condition.has_value(); };
    if (above && std::ranges::count_if(action.postcondition, is_conditional) > 1) return;
    const auto has_above = [&](const State& state) { return IsTrue(*above, state); };
    ForEachOtherState([&](const State& state) {
      if (IsTrue(*condition, state)) return;
      const bool does_without =
          above ? !has_above(state) && std::ranges::any_of(OutcomesOf(call, state), has_above)
                : IsTrue(goal(), state);
      EXPECT_FALSE(does_without) << "it is not needed";
    });
  }

  // States with the start's unknowns and other values at random, whether or not steps lead there.
  template <typename Visit>
  void ForEachOtherState(const Visit& visit) const {
    uint32_t random = 1;
    for (int trial = 0; trial < 12; ++trial) {
      State state = start_;
      start_.ForEach([&](Slot slot, const Value& value) {
        random = random * 1664525 + 1013904223;
        const int number = static_cast<int>(random >> 16) % 7;
        if (!value.known()) return;
        if (value.type() == Type::kBool) state.Set(slot, Value::Bool(number % 2 == 0));
        if (value.type() == Type::kInt) state.Set(slot, Value::Int(number));
        if (value.type() == Type::kDouble) state.Set(slot, Value::Double(number));
      });
      visit(state);
    }
  }

  void CheckKind() const {
    const auto& chain = obstacle_.chain();
    if (obstacle_.kind() == v1::OBSTACLE_KIND_CYCLE) {
      const auto repeats = [&](const v1::Need& need) {
        return need.condition() == chain.rbegin()->condition();
      };
      EXPECT_GT(std::ranges::count_if(chain, repeats), 1);
    } else if (obstacle_.kind() == v1::OBSTACLE_KIND_INVARIANT) {
      EXPECT_FALSE(world_.role().actions[CallOf(chain.size() - 1).action].invariants.empty());
    } else if (obstacle_.kind() == v1::OBSTACLE_KIND_BOUND) {
      for (const Exhaustive::Reached& reached : truth_.reached()) {
        const Scalar value = Scalar::Of(reached.state.Get(SlotOf(obstacle_.variable())));
        ASSERT_TRUE(!value.known() ||
                    (obstacle_.has_highest() ? value.as_number() <= obstacle_.highest()
                                             : value.as_number() >= obstacle_.lowest()));
      }
    }
  }

  void CheckRemedies() const {
    const auto is_external = [&](const v1::Remedy& remedy) {
      return world_.VariableOf(SlotOf(remedy.variable())).external;
    };
    EXPECT_TRUE(absl::c_is_sorted(verdict_.remedies(), [&](const auto& a, const auto& b) {
      return is_external(a) && !is_external(b);
    }));
    for (const v1::Remedy& remedy : verdict_.remedies()) {
      SCOPED_TRACE(remedy.variable());
      const Slot slot = SlotOf(remedy.variable());
      State changed = start_;
      changed.Set(slot, FromMessage(remedy.value()).value());
      const Exhaustive after(changed, excluded_, kMostStatesAfterRemedy);
      EXPECT_TRUE(after.LeastCost(1U << goal_) || !after.complete());
      const bool records_work = std::ranges::any_of(world_.role().actions, [&](const Action& one) {
        return Share({slot.variable()}, VariablesChanged(one));
      });
      if (records_work && !is_external(remedy)) {
        EXPECT_FALSE(is_external(verdict_.remedies(0)));
        EXPECT_FALSE(IsTrue(goal(), changed)) << "it only says that the goal holds";
      }
    }
  }

  const State& start_;
  const World& world_;
  const std::span<const Call> excluded_;
  const Exhaustive& truth_;
  const v1::GoalVerdict& verdict_;
  const v1::Obstacle& obstacle_;
  const int goal_;
};

// Whether going from one state to the other may bring the condition nearer to the value `wanted`.
// Where it is built of bools and of bounds on single variables, the answer is exact.
bool MayHelp(const Expression& node, bool wanted, const State& before, const State& after) {
  const auto any_helps = [&](bool value) {
    return std::ranges::any_of(node.operands, [&](const Expression& operand) {
      return MayHelp(operand, value, before, after);
    });
  };
  if (node.op == Op::kNot) return any_helps(!wanted);
  if (node.op == Op::kAnd || node.op == Op::kOr) return any_helps(wanted);
  const auto is_plain = [](const Expression& operand) { return operand.operands.empty(); };
  if (node.op == Op::kVariable && is_plain(node)) {
    return before.Get(node.index) != Value::Bool(wanted) &&
           after.Get(node.index) == Value::Bool(wanted);
  }
  if (IsOrdering(node.op) && std::ranges::all_of(node.operands, is_plain) &&
      Evaluate(node, before).known()) {
    const auto margin = [&](const State& state) {
      return static_cast<long double>(Evaluate(node.operands[0], state).as_number()) -
             Evaluate(node.operands[1], state).as_number();
    };
    const bool wants_rise = wanted == (node.op == Op::kGreater || node.op == Op::kGreaterEqual);
    const bool is_constant = VariablesRead(node).size() < 2 && std::abs(margin(before)) < 1e15;
    if (margin(after) != margin(before)) return (margin(after) > margin(before)) == wants_rise;
    if (is_constant) return false;
  }
  bool changes = false;
  const std::vector<VariableId> read = VariablesRead(node);
  after.ForEach([&](Slot slot, const Value& value) {
    changes |= value != before.Get(slot) && Share({slot.variable()}, read);
  });
  before.ForEach([&](Slot slot, const Value& value) {
    changes |= value != after.Get(slot) && Share({slot.variable()}, read);
  });
  return changes;
}

// Whether the step from `before` to `after` may help the action in any way.
bool MayHelp(const Action& action, const State& before, const State& after) {
  if (action.precondition && MayHelp(*action.precondition, true, before, after)) return true;
  std::vector<Expression> inputs = {action.cost};
  for (const int invariant : action.invariants) {
    inputs.push_back(before.world().role().invariants[invariant]);
  }
  for (const Assignment& entries : action.observes) inputs.push_back(entries.target);
  for (const Assignment& assignment : action.postcondition) {
    inputs.insert(inputs.end(), {assignment.value, assignment.target});
    if (assignment.condition) inputs.push_back(*assignment.condition);
  }
  return MayHelp({.op = Op::kKnown, .operands = std::move(inputs)}, true, before, after);
}

bool FindsOut(const State& before, const State& after) {
  bool found = false;
  after.ForEach(
      [&](Slot slot, const Value& value) { found |= value.known() && !before.Get(slot).known(); });
  return found;
}

}  // namespace

void CheckObstacles(const State& start, std::span<const Call> excluded, const Exhaustive& truth,
                    const ExplainedPlan& explained) {
  for (int rank = 0; rank < explained.message.goals_size(); ++rank) {
    const v1::GoalVerdict& verdict = explained.message.goals(rank);
    SCOPED_TRACE(verdict.explanation());
    ObstacleChecker(start, excluded, truth, verdict, explained.plan.goals[rank].goal).Check();
  }
}

void CheckServices(const State& start, const ExplainedPlan& explained, bool is_monotone) {
  const Role& role = start.world().role();
  const std::vector<PlannedStep>& steps = explained.plan.steps;
  std::vector<State> states = {start};
  for (const PlannedStep& step : steps) {
    states.push_back(State(states.back()));
    ASSERT_TRUE(TakeStep(step.call, states.back(), step.assumed));
  }
  for (int i = 0; i < std::min<int>(std::ssize(steps), 30); ++i) {
    SCOPED_TRACE(testing::Message() << "step " << i + 1);
    const v1::Step& said = explained.message.steps(i);
    for (const int later : said.serves_steps()) {
      ASSERT_GT(later, i + 1);
      EXPECT_TRUE(MayHelp(role.actions[steps[later - 1].call.action], states[i], states[i + 1]));
    }
    State without = states[i];
    const bool can_do_without =
        std::ranges::all_of(std::span(steps).subspan(i + 1), [&](const PlannedStep& step) {
          return TakeStep(step.call, without, step.assumed).has_value();
        });
    EXPECT_TRUE(!is_monotone || can_do_without || !said.serves_steps().empty())
        << "a later step needs it";
    for (const GoalVerdict& one : explained.plan.goals) {
      const Goal& goal = role.goals[one.goal];
      const bool serves = absl::c_linear_search(said.serves_goals(), goal.name);
      if (serves && !IsKept(one.verdict)) {
        // It finds out what the goal's verdict only guesses at.
        EXPECT_TRUE(one.awaits_observing || one.verdict == Verdict::kUnknown);
        EXPECT_TRUE(FindsOut(states[i], states[i + 1]) || !said.serves_steps().empty())
            << goal.name;
      } else if (serves) {
        EXPECT_TRUE(MayHelp(goal.condition, true, states[i], states[i + 1]) ||
                    MayHelp(goal.condition, true, without, states.back()) ||
                    !said.serves_steps().empty())
            << goal.name;
      } else if (is_monotone && can_do_without && IsKept(one.verdict)) {
        EXPECT_TRUE(Holds(goal, without)) << goal.name << " needs it";
      }
    }
  }
}

}  // namespace surefoot
