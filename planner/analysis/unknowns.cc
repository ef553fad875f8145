#include "planner/analysis/unknowns.h"

#include "planner/base/agenda.h"
#include "planner/base/lists.h"
#include "planner/expressions/limits.h"
#include "planner/roles/work.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

// How often the whole condition may be evaluated.
constexpr double kMostPasses = 16;

class UnknownFinder {
 public:
  explicit UnknownFinder(const State& state) : state_(state), objects_(state.world().objects()) {}

  std::vector<Slot> Find(const Expression& condition) && {
    Arguments bound;
    work_left_ = kMostPasses * WorkOf(condition, objects_);
    Collect(condition, bound);
    double derivation_work = 0;
    while (std::optional<DerivedEntry> entry = entries_.Next()) {
      const double work = kMostPasses * WorkOf(entry->fact->value, objects_);
      derivation_work += work;
      if (derivation_work > kMostPasses * kMaxDerivationWork) break;
      work_left_ = work;
      Collect(entry->fact->value, entry->arguments);
    }
    SortUnique(slots_);
    return std::move(slots_);
  }

 private:
  void Collect(const Expression& node, Arguments& bound) {
    const Evaluator evaluator(state_, bound);
    // Each level evaluates all that is below it again. Where that would take too long, every
    // unknown that is read is named, even one that does not matter.
    if (work_left_ > 0) work_left_ -= WorkOf(node, objects_);
    const bool is_name = node.op == Op::kVariable || node.op == Op::kDerived;
    if ((work_left_ > 0 || is_name) && evaluator.Evaluate(node).known()) return;
    std::span<const Expression> parts = node.operands;
    if (node.op == Op::kVariable) {
      if (const std::optional<Slot> slot = evaluator.SlotOf(node)) return slots_.push_back(*slot);
    } else if (node.op == Op::kDerived) {
      if (const auto entry = evaluator.EntryOf(node)) return entries_.Add(*entry);
    } else if (node.op == Op::kConditional) {
      const Scalar condition = evaluator.Evaluate(parts[0]);
      parts = parts.subspan(!condition.known() ? 0 : condition.is_true() ? 1 : 2, 1);
    } else if (IsQuantifier(node.op)) {
      state_.world().ForEachTuple(std::span(&node.index, 1), bound, [&] {
        Collect(parts[0], bound);
        return true;
      });
      return;
    }
    for (const Expression& part : parts) Collect(part, bound);
  }

  const State& state_;
  const ObjectTable& objects_;
  double work_left_ = 0;
  Agenda<DerivedEntry> entries_;  // Those that are unknown.
  std::vector<Slot> slots_;
};

}  // namespace

std::vector<Slot> UnknownsBehind(const Expression& condition, const State& state) {
  return UnknownFinder(state).Find(condition);
}

}  // namespace surefoot
