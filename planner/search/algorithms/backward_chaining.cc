#include "planner/search/algorithms/backward_chaining.h"

#include <tuple>
#include <vector>

#include "planner/search/algorithms/state_pool.h"
#include "planner/search/heuristics/relaxed_plan.h"

namespace surefoot::search {
namespace {

class BackwardChainer {
 public:
  BackwardChainer(const Task& task, Budget& budget) : task_(task), budget_(budget), guide_(task) {
    situations_.Reset(task.words + 1);
    intentions_.Reset(2);
  }

  Result Run(const Word* start) {
    Result result;
    guide_.ExploreAll(start);
    if (!MakeRoom(1)) return result;
    std::copy_n(start, task_.words, situations_.draft());
    Visit({}, Intend(kNone, task_.goal_rule(), task_.goal()));
    while (!stack_.empty()) {
      const StateId id = stack_[stack_.size() - 1];
      stack_.Shrink(1);
      if (task_.IsGoal(situations_[id])) {
        TraceBack(nodes_, id, result.steps);
        result.outcome = Outcome::kSolved;
        return result;
      }
      budget_.CountExpansion();
      const Intention intention = Read(static_cast<int>(situations_[id][task_.words]));
      const bool ready = task_.Satisfies(situations_[id], intention.rule);
      if (!(ready ? CarryOut(id, intention) : Regress(id, intention))) return result;
    }
    budget_.Stop(Limit::kStrategy);
    return result;
  }

 private:
  // To use `rule` so that `purpose` holds, which the intention numbered `outer` needs.
  struct Intention {
    int id;
    int outer;
    RuleId rule;
    Fact purpose;
  };
  struct Node {
    StateId parent = kNone;
    OperatorId op = kNone;
  };
  // Options are tried in this order.
  struct Option {
    auto operator<=>(const Option&) const = default;
    int position;  // Of the condition among those needed.
    double distance;
    RuleId rule;
    Fact purpose;
  };

  int Intend(int outer, RuleId rule, Fact purpose) {
    intentions_.draft()[0] = static_cast<Word>(outer);
    intentions_.draft()[1] = static_cast<Word>(rule) << 32 | static_cast<Word>(purpose);
    return intentions_.Add().first;
  }
  Intention Read(int id) const {
    const Word* words = intentions_[StateId(id)];
    return {id, static_cast<int>(words[0]), RuleId(words[1] >> 32), Fact(words[1])};
  }

  bool MakeRoom(int count) {
    return budget_.Spend(std::exchange(work_, 0) + (count + 1) * (60 + 2 * task_.words)) &&
           budget_.Fits(situations_.bytes() + intentions_.bytes() + nodes_.bytes() +
                        stack_.bytes()) &&
           situations_.MakeRoom(count, budget_) && intentions_.MakeRoom(count, budget_);
  }

  // Requires the state in the draft.
  void Visit(Node node, int intention) {
    situations_.draft()[task_.words] = intention;
    const auto [id, is_new] = situations_.Add();
    if (!is_new) return;
    nodes_.push_back(node);
    stack_.push_back(id);
  }

  bool CarryOut(StateId id, const Intention& intention) {
    if (!MakeRoom(1)) return false;
    const OperatorId op = task_.owners[intention.rule];
    if (op == task_.no_operator()) {
      std::copy_n(situations_[id], task_.words, situations_.draft());
      Visit({id, kNone}, intention.outer);
    } else {
      task_.Apply(op, situations_[id], situations_.draft());
      work_ += task_.extra_step_work;
      Visit({id, op}, intention.outer);
    }
    return true;
  }

  bool Regress(StateId id, const Intention& intention) {
    options_.clear();
    int position = 0;
    for (Fact fact : task_.preconditions[intention.rule]) {
      if (task_.Holds(fact, situations_[id]) || IsPursued(fact, intention.id)) continue;
      for (const Achiever& way : task_.achievers[fact]) {
        if (guide_.DistanceToRule(way.rule) == kUnreached) continue;
        options_.push_back({position, Distance(way.rule, situations_[id]), way.rule, fact});
      }
      ++position;
    }
    if (!MakeRoom(std::ssize(options_))) return false;
    std::ranges::sort(options_, std::greater());
    for (const Option& option : options_) {
      std::copy_n(situations_[id], task_.words, situations_.draft());
      Visit({id, kNone}, Intend(intention.id, option.rule, option.purpose));
    }
    return true;
  }

  bool IsPursued(Fact fact, int intention) {
    for (; intention != kNone; intention = Read(intention).outer, ++work_) {
      if (Read(intention).purpose == fact) return true;
    }
    return false;
  }

  // A guess at the cost of using the rule from here.
  double Distance(RuleId rule, const Word* state) {
    const OperatorId op = task_.owners[rule];
    double distance = op != task_.no_operator() ? task_.fixed_costs[op].value_or(0) : 0;
    for (Fact fact : task_.preconditions[rule]) {
      if (!task_.Holds(fact, state)) distance += std::max(guide_.DistanceTo(fact), 1);
      work_ += 4;
    }
    return distance;
  }

  const Task& task_;
  Budget& budget_;
  RelaxedPlan guide_;
  StatePool situations_;  // Each is a state, then the number of its innermost intention.
  StatePool intentions_;
  BigVector<Node> nodes_;  // By situation.
  BigVector<StateId> stack_;
  std::vector<Option> options_;
  int64_t work_ = task_.relaxation_size;
};

}  // namespace

Result ChainBackward(const Task& task, const Word* start, Budget& budget) {
  return BackwardChainer(task, budget).Run(start);
}

}  // namespace surefoot::search
