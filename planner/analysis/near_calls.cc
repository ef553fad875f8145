#include "planner/analysis/near_calls.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "planner/base/agenda.h"
#include "planner/base/lists.h"
#include "planner/expressions/reads.h"
#include "planner/roles/work.h"
#include "planner/semantics/evaluator.h"

namespace surefoot::search {
namespace {

constexpr size_t kMostCalls = 20'000;
// For one entry and one action: the calls that are kept among those that are equally near.
constexpr size_t kMostEquallyNear = 4;
// Calls are sought that lack at most this many conditions, and failing those the next number.
constexpr std::array kMostLacking = {2, 4, 64};

// An entry that must change: if `object` is set, to that; if `truth` is, to that.
struct Lack {
  auto operator<=>(const Lack&) const = default;

  Slot slot;
  ObjectId object = kNoObject;
  std::optional<bool> truth;
};

using WantedEntries = Agenda<std::pair<DerivedEntry, std::optional<bool>>>;

// What a call lacks.
struct Shortfall {
  int conditions = 0;  // Those that can never hold, by the grounding,
  int unchanging = 0;  // and among them those that no action changes.
  std::vector<Lack> entries;
};

void CollectConjuncts(const Expression& condition, std::vector<const Expression*>& conjuncts) {
  if (condition.op != Op::kAnd) return conjuncts.push_back(&condition);
  for (const Expression& operand : condition.operands) CollectConjuncts(operand, conjuncts);
}

class NearCallFinder {
 public:
  NearCallFinder(const Grounding& grounding, Budget& budget)
      : grounding_(grounding),
        state_(grounding.state()),
        world_(state_.world()),
        budget_(budget),
        unchanging_(UnchangingVariables(world_.role())),
        writers_(unchanging_.size()) {
    for (ActionId id = 0; id < std::ssize(world_.role().actions); ++id) {
      const Action& action = world_.role().actions[id];
      for (const auto* list : {&action.postcondition, &action.assumes}) {
        for (const Assignment& one : *list) writers_[one.target.index].emplace_back(id, &one);
      }
    }
  }

  std::vector<Call> Find(std::span<const Expression* const> conditions,
                         std::span<const Call> reachable) && {
    for (const Expression* condition : conditions) {
      Arguments bound;
      std::vector<Lack> lacks;
      CollectLacks(*condition, true, bound, lacks);
      Enqueue(lacks);
    }
    WorkThroughQueue();
    EnqueueWhatGroundingIgnores(reachable);
    WorkThroughQueue();
    return std::move(found_);
  }

 private:
  void Enqueue(const std::vector<Lack>& lacks) {
    for (const Lack& lack : lacks) {
      if (queued_.insert(lack).second) queue_.push_back(lack);
    }
  }

  // A call that grounding lets through may yet be blocked by a number, or by what must be false.
  void EnqueueWhatGroundingIgnores(std::span<const Call> reachable) {
    const Budget::Share share(budget_, budget_.left() / 2);
    for (const Call& call : reachable) {
      const std::optional<Expression>& precondition =
          world_.role().actions[call.action].precondition;
      if (!budget_.Spend(5)) return;
      if (!precondition) continue;
      Arguments bound = call.arguments;
      std::vector<Lack> lacks;
      CollectLacks(*precondition, true, bound, lacks);
      std::erase_if(lacks, [&](const Lack& lack) { return MayBeMet(lack); });
      Enqueue(lacks);
    }
  }

  void WorkThroughQueue() {
    for (; !queue_.empty() && found_.size() < kMostCalls; queue_.pop_front()) {
      const Lack lack = queue_.front();
      for (const auto& [action, assignment] : writers_[lack.slot.variable()]) {
        if (!budget_.Spend(50)) return;
        if (Unify(action, *assignment, lack)) KeepNearest();
      }
    }
  }

  // Whether grounding says so. It knows only of bools that become true, and of objects.
  bool IsTracked(const Lack& lack) const {
    return lack.object != kNoObject || lack.truth.value_or(false);
  }
  bool MayBeMet(const Lack& lack) const {
    if (!IsTracked(lack)) return false;
    return grounding_.MayHave(lack.slot, lack.object == kNoObject
                                             ? Value::Bool(true)
                                             : Value::String(world_.ObjectName(lack.object)));
  }

  // Adds the entries that keep `node` from having the value `wanted`, if that is given, or else all
  // that it reads.
  void CollectLacks(const Expression& node, std::optional<bool> wanted, Arguments& bound,
                    std::vector<Lack>& lacks) {
    WantedEntries entries;
    CollectLacks(node, wanted, bound, lacks, entries);
    while (auto next = entries.Next()) {
      auto& [entry, value] = *next;
      CollectLacks(entry.fact->value, value, entry.arguments, lacks, entries);
    }
  }

  // The same, but it leaves derived facts to `entries`.
  void CollectLacks(const Expression& node, std::optional<bool> wanted, Arguments& bound,
                    std::vector<Lack>& lacks, WantedEntries& entries) {
    const Evaluator evaluator(state_, bound);
    if (!budget_.Spend(5 * static_cast<int64_t>(WorkOf(node, world_.objects())))) return;
    if (wanted && evaluator.Evaluate(node).ToValue() == Value::Bool(*wanted)) return;
    if (node.op == Op::kNot && wanted)
      return CollectLacks(node.operands[0], !*wanted, bound, lacks, entries);
    if (IsQuantifier(node.op)) {
      world_.ForEachTuple(std::span(&node.index, 1), bound, [&] {
        CollectLacks(node.operands[0], wanted, bound, lacks, entries);
        return budget_.left() > 0;
      });
      return;
    }
    if (node.op == Op::kVariable) {
      if (const auto slot = evaluator.SlotOf(node)) lacks.push_back({*slot, kNoObject, wanted});
    } else if (node.op == Op::kDerived) {
      if (const auto entry = evaluator.EntryOf(node)) entries.Add({*entry, wanted});
    } else if (const auto lack = AsWantedObject(node, wanted, evaluator)) {
      return lacks.push_back(*lack);
    }
    if (node.op != Op::kAnd && node.op != Op::kOr) wanted.reset();
    for (const Expression& operand : node.operands)
      CollectLacks(operand, wanted, bound, lacks, entries);
  }

  // For a condition such as `at[van] == town`.
  static std::optional<Lack> AsWantedObject(const Expression& node, std::optional<bool> wanted,
                                            const Evaluator& evaluator) {
    if (!wanted || node.op != (*wanted ? Op::kEqual : Op::kNotEqual)) return std::nullopt;
    for (const int side : {0, 1}) {
      const Expression& entry = node.operands[side];
      const Expression& object = node.operands[1 - side];
      if (entry.op != Op::kVariable || entry.object_type == kNoObjectType ||
          (object.op != Op::kBound && object.op != Op::kConstant)) {
        continue;
      }
      if (const auto slot = evaluator.SlotOf(entry)) return Lack{*slot, evaluator.ObjectOf(object)};
    }
    return std::nullopt;
  }

  // Starts a call with the arguments for which the assignment meets the lack. False if none do.
  bool Unify(ActionId action, const Assignment& assignment, const Lack& lack) {
    const std::vector<Parameter>& parameters = world_.role().actions[action].parameters;
    call_ = {action, Arguments(parameters.size(), kNoObject)};
    assignment_ = &assignment;
    const auto unify = [&](const Expression& term, ObjectId object) {
      if (term.op == Op::kConstant) return term.constant.as_string() == world_.ObjectName(object);
      if (term.op != Op::kBound || term.index >= std::ssize(parameters)) return true;
      const ObjectId earlier = std::exchange(call_.arguments[term.index], object);
      return (earlier == kNoObject || earlier == object) &&
             world_.objects().Has(parameters[term.index].type, object);
    };
    const Arguments keys = world_.KeysOf(lack.slot);
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!unify(assignment.target.operands[i], keys[i])) return false;
    }
    if (lack.truth && assignment.value.constant == Value::Bool(!*lack.truth)) return false;
    return lack.object == kNoObject || unify(assignment.value, lack.object);
  }

  // Completes the call that Unify started, in the ways that lack the least.
  void KeepNearest() {
    std::vector<const Expression*> conjuncts;
    if (const auto& precondition = world_.role().actions[call_.action].precondition) {
      CollectConjuncts(*precondition, conjuncts);
    }
    if (assignment_->condition && assignment_->for_each.empty()) {
      CollectConjuncts(*assignment_->condition, conjuncts);
    }
    open_.clear();
    for (int i = 0; i < std::ssize(call_.arguments); ++i) {
      if (call_.arguments[i] == kNoObject) open_.push_back(i);
    }
    decided_by_.assign(open_.size() + 1, {});
    for (const Expression* conjunct : conjuncts) {
      size_t depth = 0;
      ForEachNode(*conjunct, [&](const Expression& node) {
        const auto place = std::ranges::find(open_, node.index);
        if (node.op != Op::kBound || place == open_.end()) return;
        depth = std::max<size_t>(depth, place - open_.begin() + 1);
      });
      decided_by_[depth].push_back(conjunct);
    }
    // No one entry may starve the rest.
    const Budget::Share share(budget_, budget_.left() / 8);
    kept_.clear();
    for (const int most_lacking : kMostLacking) {
      if (kept_.empty()) Extend(0, {}, most_lacking);
    }
  }

  // `depth` of the open parameters have their objects.
  void Extend(size_t depth, Shortfall shortfall, int most_lacking) {
    for (const Expression* conjunct : decided_by_[depth]) Weigh(*conjunct, shortfall);
    if (shortfall.conditions > most_lacking || !budget_.Spend(10)) return;
    if (depth == open_.size()) return Offer(std::move(shortfall));
    const int parameter = open_[depth];
    const ObjectTypeId type = world_.role().actions[call_.action].parameters[parameter].type;
    // Objects that lack the same lead on to much the same calls, so a few of each kind will do.
    std::map<std::pair<int, int>, size_t> tried;
    for (const ObjectId object : world_.ObjectsOf(type)) {
      call_.arguments[parameter] = object;
      Shortfall added;
      for (const Expression* conjunct : decided_by_[depth + 1]) Weigh(*conjunct, added);
      if (!budget_.Spend(5)) return;
      if (added.conditions > 0 &&
          ++tried[{added.conditions, added.unchanging}] > kMostEquallyNear) {
        continue;
      }
      Extend(depth + 1, shortfall, most_lacking);
    }
  }

  void Weigh(const Expression& conjunct, Shortfall& shortfall) {
    if (Evaluator(state_, call_.arguments).Evaluate(conjunct).is_true()) return;
    std::vector<Lack> lacks;
    CollectLacks(conjunct, true, call_.arguments, lacks);
    const auto is_fixed = [&](const Lack& lack) { return unchanging_[lack.slot.variable()]; };
    const bool unchanging = std::ranges::all_of(lacks, is_fixed);
    const bool unreached = std::ranges::all_of(lacks, [&](const Lack& lack) {
      return is_fixed(lack) || (IsTracked(lack) && !MayBeMet(lack));
    });
    shortfall.conditions += unreached ? 1 : 0;
    shortfall.unchanging += unchanging ? 1 : 0;
    std::erase_if(lacks, [&](const Lack& lack) { return MayBeMet(lack); });
    shortfall.entries.insert(shortfall.entries.end(), lacks.begin(), lacks.end());
  }

  void Offer(Shortfall shortfall) {
    std::set<std::vector<Lack>>& equally_near = kept_[{shortfall.conditions, shortfall.unchanging}];
    if (equally_near.size() == kMostEquallyNear || !equally_near.insert(shortfall.entries).second) {
      return;
    }
    found_.push_back(call_);
    if (assignment_->for_each.empty()) {
      CollectLacks(assignment_->value, std::nullopt, call_.arguments, shortfall.entries);
    }
    Enqueue(shortfall.entries);
  }

  const Grounding& grounding_;
  const State& state_;
  const World& world_;
  Budget& budget_;
  const std::vector<bool> unchanging_;
  std::vector<std::vector<std::pair<ActionId, const Assignment*>>> writers_;  // By variable.
  std::deque<Lack> queue_;
  std::set<Lack> queued_;
  std::vector<Call> found_;

  // For the current lack and assignment.
  Call call_;
  const Assignment* assignment_ = nullptr;
  std::vector<int> open_;  // The parameters that the lack leaves free.
  // By how many of those it takes: the conjuncts that can then be evaluated.
  std::vector<std::vector<const Expression*>> decided_by_;
  std::map<std::pair<int, int>, std::set<std::vector<Lack>>> kept_;  // By how much they lack.
};

}  // namespace

std::vector<Call> FindNearCalls(const Grounding& grounding,
                                std::span<const Expression* const> conditions,
                                std::span<const Call> reachable, Budget& budget) {
  return NearCallFinder(grounding, budget).Find(conditions, reachable);
}

}  // namespace surefoot::search
