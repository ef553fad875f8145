#include "planner/search/compiler.h"

#include <algorithm>
#include <utility>

#include "planner/search/model/build_model.h"
#include "planner/search/model/calls.h"

namespace surefoot::search {
namespace {

constexpr size_t kMostEntries = 16;
// Older entries are dropped once those before them have this many calls.
constexpr size_t kMostCalls = 100'000;

bool SameGoals(const std::shared_ptr<const std::vector<Goal>>& a,
               const std::shared_ptr<const std::vector<Goal>>& b) {
  const auto same = [](const Goal& x, const Goal& y) {
    return x.name == y.name && x.priority == y.priority && x.condition == y.condition;
  };
  return a == b || (a != nullptr && b != nullptr && std::ranges::equal(*a, *b, same));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const CompiledRole>> Compiler::Compile(
    const State& state, const std::shared_ptr<const std::vector<Goal>>& goals, Detail detail,
    Budget& budget, Valuation& values) const {
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.detail == detail && SameGoals(entry.goals, goals) &&
             entry.compiled->model().Read(state, values) &&
             (entry.grounding == nullptr || entry.grounding->Covers(state));
    });
    if (found != entries_.end()) {
      std::rotate(entries_.begin(), found, found + 1);
      return entries_.front().compiled;
    }
  }
  absl::StatusOr<Entry> built = Build(state, goals, detail, budget);
  if (!built.ok()) return built.status();
  built->compiled->model().Read(state, values);

  std::vector<Entry> evicted;  // Freed once the lock is released.
  const std::lock_guard lock(mutex_);
  entries_.insert(entries_.begin(), *built);
  size_t kept = 0;
  for (size_t calls = 0; kept < std::min(entries_.size(), kMostEntries) && calls < kMostCalls;) {
    calls += entries_[kept++].compiled->model().calls.size();
  }
  for (; entries_.size() > kept; entries_.pop_back()) evicted.push_back(std::move(entries_.back()));
  return built->compiled;
}

absl::StatusOr<Compiler::Entry> Compiler::Build(
    const State& state, const std::shared_ptr<const std::vector<Goal>>& goals, Detail detail,
    Budget& budget) const {
  const Role& role = world_->role();
  std::call_once(indexed_, [&] { index_.emplace(role); });
  auto owned_goals =
      goals != nullptr ? goals : std::shared_ptr<const std::vector<Goal>>(world_, &role.goals);
  const std::vector<ActionId> actions = index_->ActionsBehind(*owned_goals);
  const bool literal = detail == Detail::kLiteral;
  std::shared_ptr<const Grounding> grounding = literal ? nullptr : FindGrounding(state);
  absl::StatusOr<std::vector<Call>> calls =
      literal ? EveryCall(*world_, actions) : ReachableCalls(state, actions, grounding, budget);
  if (!calls.ok()) return calls.status();
  const ModelOptions options = {.pins = literal ? nullptr : &*index_,
                                .invariants = detail != Detail::kUnguarded};
  absl::StatusOr<Model> model = BuildModel(state, *owned_goals, *std::move(calls), options, budget);
  if (!model.ok()) return model.status();
  return Entry{goals, detail, std::move(grounding),
               std::make_shared<CompiledRole>(role, std::move(owned_goals), *std::move(model))};
}

std::shared_ptr<const Grounding> Compiler::FindGrounding(const State& state) const {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.grounding != nullptr && entry.grounding->Covers(state)) return entry.grounding;
  }
  return nullptr;
}

}  // namespace surefoot::search
