#include "planner/semantics/derivations.h"

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/roles/work.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

// A guard asks about the states before and after a step in turn, and a run about an expected one.
constexpr size_t kRecentStates = 4;
// Keeping an entry takes memory, which this bounds too.
constexpr double kWorkPerEntry = 30;
constexpr double kChangesComparedPerOperation = 8;

thread_local std::array<std::unique_ptr<Derivations>, kRecentStates>
    recent_derivations;                 // Latest first.
thread_local std::string last_overrun;  // The name of a fact.

}  // namespace

Derivations& Derivations::Of(const State& state, std::span<const Change> changes) {
  auto& recent = recent_derivations;
  auto* found = std::ranges::find_if(
      recent, [&](const auto& one) { return one != nullptr && one->IsOf(state, changes); });
  if (found == recent.end()) *--found = std::make_unique<Derivations>(state.stamp(), changes);
  std::rotate(recent.begin(), found, found + 1);
  recent[0]->Spend(static_cast<double>(changes.size()) / kChangesComparedPerOperation);
  return *recent[0];
}

bool Derivations::exhausted() const { return work_ > kMaxDerivationWork; }

bool Derivations::IsOf(const State& state, std::span<const Change> changes) const {
  if (stamp_ != state.stamp() || changes_.size() != changes.size()) return false;
  const auto same = [](const Change& a, const Change& b) {
    return a.slot == b.slot && a.value == b.value;
  };
  // Comparing is work too, so it stops at the limit.
  return exhausted() || std::ranges::equal(changes_, changes, same);
}

Scalar Derivations::Read(const DerivedEntry& entry, const State& state) {
  const auto evaluate = [&](const DerivedEntry& one) -> Scalar {
    if (exhausted() || !Spend(kWorkPerEntry + WorkOutsideQuantifiers(one.fact->value))) return {};
    const Evaluator evaluator(state, one.arguments, changes_, this);
    if (one.extreme == Extreme::kNeither) return evaluator.Evaluate(one.fact->value);
    const Bounded<Scalar> bounds = evaluator.Bounds(one.fact->value);
    return one.extreme == Extreme::kLow ? bounds.low : bounds.high;
  };
  const Scalar value = exhausted() ? Scalar() : entries_.Get(entry, entry.fact->stratum, evaluate);
  if (!exhausted()) return value;
  ++DerivationWatch::overruns_;
  last_overrun = entry.fact->name;
  return {};
}

std::optional<std::vector<ObjectId>> Derivations::Witnesses(const Expression& quantifier,
                                                            std::span<const ObjectId> bound,
                                                            const State& state) {
  // Indexing goes through the whole state, so it waits until as much has been spent without it.
  if (!witnesses_) {
    if (work_ < std::min<double>(static_cast<double>(state.size()), kMaxDerivationWork / 2.0)) {
      return std::nullopt;
    }
    witnesses_.emplace(state, changes_, [](VariableId) { return true; });
  }
  std::optional<std::vector<ObjectId>> found = witnesses_->Find(quantifier, bound, state.world());
  Spend(static_cast<double>(witnesses_->TakeWork()));
  return found;
}

void DerivationWatch::DropExhausted() {
  for (std::unique_ptr<Derivations>& one : recent_derivations) {
    if (one != nullptr && one->exhausted()) one.reset();
  }
}

std::string DerivationWatch::Describe() {
  return absl::StrCat("working out ", Quoted(last_overrun), " takes over ", kMaxDerivationWork,
                      " operations in this state");
}

}  // namespace surefoot
