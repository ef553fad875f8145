#include "planner/compile/task/relevance.h"

#include <algorithm>
#include <utility>

namespace surefoot::search {
namespace {

template <typename T>
T PopBack(std::vector<T>& stack) {
  const T last = stack.back();
  stack.pop_back();
  return last;
}

class RelevanceFinder {
 public:
  RelevanceFinder(const Model& model, std::span<const CallId> banned, Budget& budget)
      : model_(model),
        budget_(budget),
        formulas_(model.formulas),
        uses_(model.calls.size()),
        tracked_(formulas_.size()),
        needed_(formulas_.size()),
        useful_(model.writes.size()),
        exact_(model.variables.size()),
        compared_(model.variables.size()) {
    found_.tracking.resize(model.variables.size());
    for (CallId call : banned) uses_[call].kind = Use::kBanned;
  }

  void UseEveryCall() {
    for (CallId call(0); call < std::ssize(uses_); ++call) AddUse(call, {Use::kForSeveral});
  }

  Relevance Find(std::span<const int> goals) && {
    for (int goal : goals) {
      for (FormulaId condition : model_.goals[goal]) Need(condition);
    }
    while (!budget_.interrupted()) {
      if (!new_definitions_.empty()) {
        NeedAlternatives(PopBack(new_definitions_));
      } else if (!new_writes_.empty()) {
        UseWriters(PopBack(new_writes_));
      } else if (!new_tracking_.empty()) {
        RevisitWriters(PopBack(new_tracking_));
      } else {
        break;
      }
    }
    for (CallId call(0); call < std::ssize(uses_); ++call) {
      if (IsUsed(call)) found_.calls.push_back(call);
    }
    return std::move(found_);
  }

 private:
  // Which of a call's writes a plan may want it for.
  struct Use {
    enum Kind : uint8_t { kUnused, kBanned, kForOne, kForSeveral };
    Kind kind = kUnused;
    WriteId only_write;  // For kForOne.
  };

  bool IsUsed(CallId call) const { return uses_[call].kind >= Use::kForOne; }

  // Searches must be able to tell whether the condition holds.
  void Track(FormulaId condition) {
    if (tracked_[condition]) return;
    tracked_[condition] = true;
    found_.conditions.push_back(condition);
    if (formulas_[condition].op == Op::kOr || model_.DefinitionOf(condition) != kNone) return;
    const std::span<const Var> read = formulas_.variables(condition);
    for (Var variable : read) {
      const bool is_presence = condition == model_.variables[variable].known;
      const Tracking alone = is_presence ? Tracking::kPresence : Tracking::kTests;
      Raise(variable, read.size() == 1 ? alone : Tracking::kValue);
    }
  }

  // A plan may have to make the condition true.
  void Need(FormulaId condition) {
    if (needed_[condition]) return;
    needed_[condition] = true;
    if (!formulas_[condition].in_recursion) found_.needs.push_back(condition);
    Track(condition);
    if (formulas_[condition].op == Op::kOr) return NeedAlternatives(condition);
    if (const FormulaId definition = model_.DefinitionOf(condition); definition != kNone) {
      return new_definitions_.push_back(definition);
    }
    const FormulaId only_value = model_.OnlyValueFor(condition);
    for (Var variable : formulas_.variables(condition)) {
      // The first such test finds the computed writes for all, so N of them need not take N².
      if (only_value != kNone && compared_[variable]) {
        const WriteId write = model_.FindWrite(variable, only_value);
        if (write != kNone) MarkUseful(write);
        return;
      }
      if (only_value != kNone) compared_[variable] = true;
      if (!budget_.Continue(1 + std::ssize(model_.writes_to[variable]))) return;
      for (WriteId write : model_.writes_to[variable]) {
        if (!useful_[write] && model_.Helps(write, condition)) MarkUseful(write);
      }
    }
  }

  void NeedAlternatives(FormulaId disjunction) {
    for (FormulaId alternative : formulas_.Split(Op::kOr, disjunction)) {
      for (FormulaId part : formulas_.Split(Op::kAnd, alternative)) Need(part);
    }
  }

  // Any change to a variable of the formula may matter, whichever way it goes.
  void NeedExactly(FormulaId formula, Tracking tracking) {
    for (Var variable : formulas_.variables(formula)) {
      Raise(variable, tracking);
      if (exact_[variable]) continue;
      exact_[variable] = true;
      for (WriteId write : model_.writes_to[variable]) MarkUseful(write);
    }
  }

  void MarkUseful(WriteId write) {
    if (!useful_[write]) new_writes_.push_back(write);
    useful_[write] = true;
  }

  void Raise(Var variable, Tracking tracking) {
    if (found_.tracking[variable] >= tracking) return;
    found_.tracking[variable] = tracking;
    new_tracking_.push_back(variable);
    const FormulaId known = model_.variables[variable].known;
    if (tracking == Tracking::kValue && known != Formulas::kTrue) Need(known);
  }

  void UseWriters(WriteId write) {
    for (CallId call : model_.writers[write]) {
      const Use use = uses_[call];
      if (use.kind == Use::kUnused) AddUse(call, {Use::kForOne, write});
      if (use.kind == Use::kForOne && use.only_write != write) AddUse(call, {Use::kForSeveral});
    }
  }

  void AddUse(CallId call, Use use) {
    uses_[call] = use;
    if (!budget_.Continue(10 + 4 * std::ssize(model_.effects[call]))) return;
    for (FormulaId condition : model_.preconditions[call]) {
      if (use.kind == Use::kForOne && MerelyAvoidsRepeating(use.only_write, condition)) {
        Track(condition);
      } else {
        Need(condition);
      }
    }
    NeedExactly(model_.costs[call], Tracking::kValue);
    for (const Effect& effect : model_.effects[call]) Visit(effect);
  }

  // As with `not open` on a call that is wanted only for `open = true`: where the precondition
  // fails the call is not needed, so no plan has to establish it.
  bool MerelyAvoidsRepeating(WriteId only_write, FormulaId precondition) const {
    const Write& write = model_.writes[only_write];
    const ModelVariable& variable = model_.variables[write.variable];
    if (variable.known != Formulas::kTrue) return false;
    if (write.value == Formulas::kFalse) return precondition == variable.formula;
    return write.value == Formulas::kTrue && formulas_[precondition].op == Op::kNot &&
           formulas_.operands(precondition)[0] == variable.formula;
  }

  void RevisitWriters(Var variable) {
    for (WriteId write : model_.writes_to[variable]) {
      for (CallId call : model_.writers[write]) {
        if (!IsUsed(call)) continue;
        for (const Effect& effect : model_.EffectsAround(call, variable)) {
          if (effect.write == write) Visit(effect);
        }
      }
    }
  }

  // Makes sure that an effect of a used call can be applied to what is tracked.
  void Visit(const Effect& effect) {
    const Write& write = model_.writes[effect.write];
    const Tracking tracking = found_.tracking[write.variable];
    if (tracking == Tracking::kNothing) return;
    for (FormulaId condition : formulas_.Split(Op::kAnd, effect.condition)) Need(condition);
    NeedExactly(effect.condition, Tracking::kPresence);
    if (tracking == Tracking::kPresence || formulas_.IsConstant(write.value)) return;
    Raise(write.variable, Tracking::kValue);
    if (!write.increment) NeedExactly(write.value, Tracking::kValue);
  }

  const Model& model_;
  Budget& budget_;
  const Formulas& formulas_;
  Relevance found_;
  std::vector<Use> uses_;       // By call.
  std::vector<bool> tracked_;   // By formula.
  std::vector<bool> needed_;    // By formula.
  std::vector<bool> useful_;    // By write.
  std::vector<bool> exact_;     // By variable.
  std::vector<bool> compared_;  // By variable: whether a test for one value is needed.
  std::vector<FormulaId> new_definitions_;
  std::vector<WriteId> new_writes_;
  std::vector<Var> new_tracking_;
};

}  // namespace

Relevance FindRelevance(const Model& model, std::span<const int> goals,
                        std::span<const CallId> banned, Budget& budget) {
  return RelevanceFinder(model, banned, budget).Find(goals);
}

Relevance RelevanceToEveryCall(const Model& model, Budget& budget) {
  RelevanceFinder finder(model, {}, budget);
  finder.UseEveryCall();
  return std::move(finder).Find({});
}

}  // namespace surefoot::search
