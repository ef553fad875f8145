#include "planner/planning/using_up.h"

#include <algorithm>
#include <utility>

#include "planner/compile/task/relevance.h"

namespace surefoot::search {
namespace {

// Counted apart from the plan's effort, so that the answer does not depend on what is left of it.
constexpr int64_t kMostWork = 10'000'000;
constexpr int kRepeats = 100;

class LossFinder {
 public:
  LossFinder(const Request& request, int goal, Budget& budget)
      : model_(request.model()),
        formulas_(model_.formulas),
        start_(request.values),
        budget_(budget),
        relevance_(FindRelevance(model_, {&goal, 1}, request.excluded, budget)),
        is_needed_(formulas_.size()),
        is_copied_(model_.variables.size()),
        is_lossy_(model_.writes.size()),
        is_helper_(model_.calls.size(), true) {
    for (const CallId call : request.excluded) is_helper_[call] = false;
    Index();
  }

  std::vector<CallId> Find() {
    std::vector<WriteId> suspects;
    for (WriteId write(0); write < std::ssize(model_.writes); ++write) {
      if (IsSuspect(write)) suspects.push_back(write);
    }
    // Each loss takes helpers away, which may turn other writes into losses.
    for (size_t before = SIZE_MAX; suspects.size() < before;) {
      before = suspects.size();
      const std::vector<bool> baseline = Reach(start_);
      std::erase_if(suspects, [&](WriteId write) {
        if (!gave_up() && CanBeMadeGood(write, baseline)) return false;
        is_lossy_[write] = true;
        for (const CallId call : model_.writers[write]) is_helper_[call] = false;
        return true;
      });
    }
    std::vector<CallId> calls;
    for (CallId call(0); call < std::ssize(model_.calls); ++call) {
      const auto is_lossy = [&](const Effect& effect) { return is_lossy_[effect.write]; };
      if (budget_.interrupted() || std::ranges::any_of(model_.effects[call], is_lossy)) {
        calls.push_back(call);
      }
    }
    return calls;
  }

 private:
  bool gave_up() const { return work_ > kMostWork || budget_.interrupted(); }
  void Spend(size_t work) {
    work_ += static_cast<int64_t>(work);
    budget_.Continue(static_cast<int64_t>(work));
  }

  void Index() {
    std::vector<std::pair<int, FormulaId>> tests;
    for (const FormulaId need : relevance_.needs) {
      if (formulas_[need].op == Op::kOr) continue;
      is_needed_[need] = true;
      for (const Var variable : formulas_.variables(need)) tests.emplace_back(variable, need);
    }
    tests_of_ = Lists<FormulaId>::Grouped(std::ssize(model_.variables), tests);

    std::vector<std::pair<int, CallId>> waits;
    for (const CallId call : relevance_.calls) {
      for (const FormulaId condition : model_.preconditions[call]) AddWaits(condition, call, waits);
      for (const Effect& effect : model_.effects[call]) {
        const Write& write = model_.writes[effect.write];
        if (relevance_.tracking[write.variable] == Tracking::kNothing) continue;
        for (const FormulaId source : {effect.condition, write.value}) {
          for (const Var read : formulas_.variables(source)) {
            if (read != write.variable) is_copied_[read] = true;
          }
        }
      }
    }
    waiting_ = Lists<CallId>::Grouped(formulas_.size(), waits);
  }

  void AddWaits(FormulaId condition, CallId call,
                std::vector<std::pair<int, CallId>>& waits) const {
    const Op op = formulas_[condition].op;
    if (op != Op::kAnd && op != Op::kOr) return waits.push_back({condition, call});
    for (const FormulaId part : formulas_.operands(condition)) AddWaits(part, call, waits);
  }

  // Finding out an unknown takes nothing away.
  bool IsSuspect(WriteId write) {
    const Var variable = model_.writes[write].variable;
    if (!start_[variable].known()) return false;
    if (is_copied_[variable]) return true;
    if (gave_up()) return !tests_of_[variable].empty();
    return !Hindered(write).empty();
  }

  FormulaList Hindered(WriteId write) {
    const std::span<const FormulaId> tests = tests_of_[model_.writes[write].variable];
    Spend(tests.size());
    FormulaList hindered;
    for (const FormulaId test : tests) {
      if (model_.Hinders(write, test)) hindered.push_back(test);
    }
    return hindered;
  }

  Scalar ValueWritten(WriteId write, const Valuation& values) const {
    return formulas_.Evaluate(model_.writes[write].value, [&](Var read) { return values[read]; });
  }

  bool CanBeMadeGood(WriteId write, const std::vector<bool>& baseline) {
    const Var variable = model_.writes[write].variable;
    Valuation after = start_;
    after[variable] = ValueWritten(write, start_);
    Spend(kRepeats + after.size() + model_.writes_to[variable].size());
    const auto is_constant = [&](WriteId one) {
      return formulas_.IsConstant(model_.writes[one].value);
    };
    if (!is_copied_[variable] && std::ranges::all_of(model_.writes_to[variable], is_constant)) {
      const std::vector<bool> reached = Reach(after);
      return std::ranges::none_of(Hindered(write),
                                  [&](FormulaId test) { return baseline[test] && !reached[test]; });
    }
    const bool is_number = IsNumber(model_.variables[variable].type);
    // An amount may be spent again and again, and must be had back even then.
    for (int again = 0; is_number && again < kRepeats; ++again) {
      if (const Scalar next = ValueWritten(write, after); next.known()) after[variable] = next;
    }
    const Scalar was = start_[variable];
    const Scalar is = after[variable];
    if (Compare(Op::kEqual, was, is).is_true()) return true;
    const std::vector<bool> reached = Reach(after);
    return std::ranges::any_of(model_.writes_to[variable], [&](WriteId other) {
      const Scalar back = ValueWritten(other, after);
      const Op way_back = Compare(Op::kLess, is, was).is_true() ? Op::kGreater : Op::kLess;
      const bool returns = is_number && is.known() ? Compare(way_back, back, is).is_true()
                                                   : Compare(Op::kEqual, back, was).is_true();
      return returns && std::ranges::any_of(model_.writers[other], [&](CallId call) {
               return MayBeMade(call, reached, after);
             });
    });
  }

  bool MayHold(FormulaId condition, const std::vector<bool>& reached,
               const Valuation& values) const {
    const auto may_hold = [&](FormulaId part) { return MayHold(part, reached, values); };
    const Op op = formulas_[condition].op;
    if (op == Op::kAnd) return std::ranges::all_of(formulas_.operands(condition), may_hold);
    if (op == Op::kOr) return std::ranges::any_of(formulas_.operands(condition), may_hold);
    return is_needed_[condition] ? reached[condition] : model_.Holds({&condition, 1}, values);
  }

  bool MayBeMade(CallId call, const std::vector<bool>& reached, const Valuation& values) {
    Spend(1 + model_.preconditions[call].size());
    return is_helper_[call] &&
           std::ranges::all_of(model_.preconditions[call], [&](FormulaId condition) {
             return MayHold(condition, reached, values);
           });
  }

  // By formula: the needed tests that helpers may make true, from `values`.
  std::vector<bool> Reach(const Valuation& values) {
    std::vector<bool> reached(formulas_.size());
    Spend(relevance_.needs.size());
    for (const FormulaId need : relevance_.needs) {
      reached[need] = is_needed_[need] && model_.Holds({&need, 1}, values);
    }
    std::vector<bool> is_made(model_.writes.size());
    std::vector<CallId> to_try = relevance_.calls;
    while (!to_try.empty() && !gave_up()) {
      const CallId call = to_try.back();
      to_try.pop_back();
      if (!MayBeMade(call, reached, values)) continue;
      for (const Effect& effect : model_.effects[call]) {
        if (is_made[effect.write]) continue;
        is_made[effect.write] = true;
        const std::span<const FormulaId> tests = tests_of_[model_.writes[effect.write].variable];
        Spend(tests.size() / 4);
        for (const FormulaId test : tests) {
          if (reached[test] || !model_.Helps(effect.write, test)) continue;
          reached[test] = true;
          to_try.insert(to_try.end(), waiting_[test].begin(), waiting_[test].end());
        }
      }
    }
    return reached;
  }

  const Model& model_;
  const Formulas& formulas_;
  const Valuation& start_;
  Budget& budget_;
  const Relevance relevance_;
  int64_t work_ = 0;
  std::vector<bool> is_needed_;  // By formula: a test that a plan may have to make true.
  std::vector<bool> is_copied_;  // By variable: what some other variable becomes depends on it.
  std::vector<bool> is_lossy_;   // By write.
  std::vector<bool> is_helper_;  // By call: it is allowed, and not known to use anything up.
  Lists<FormulaId> tests_of_;    // By variable: the needed tests that read it.
  Lists<CallId> waiting_;        // By formula: the relevant calls that test it.
};

}  // namespace

std::vector<CallId> CallsUsingUp(const Request& request, int goal, Budget& budget) {
  return LossFinder(request, goal, budget).Find();
}

}  // namespace surefoot::search
