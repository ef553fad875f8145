#include "planner/compile/compiler.h"

#include <algorithm>
#include <utility>

#include "planner/compile/model/build_model.h"
#include "planner/compile/model/calls.h"
#include "planner/compile/model/grounding_reuse.h"

namespace surefoot::search {
namespace {

constexpr size_t kMostEntries = 16;
// Older entries are dropped once those before them have this many calls.
constexpr size_t kMostCalls = 100'000;
// Showing that an entry has a state's calls takes about a third of the time of grounding afresh.
constexpr int kMostComparisons = 2;

bool SameGoals(const std::shared_ptr<const std::vector<Goal>>& a,
               const std::shared_ptr<const std::vector<Goal>>& b) {
  const auto same = [](const Goal& x, const Goal& y) {
    return x.name == y.name && x.priority == y.priority && x.condition == y.condition &&
           x.objects == y.objects;
  };
  return a == b || (a != nullptr && b != nullptr && std::ranges::equal(*a, *b, same));
}

}  // namespace

struct Compiler::Entry {
  // Whether this is what `state` would compile to, if its calls are the same. Fills `values`.
  bool Assumes(const std::shared_ptr<const std::vector<Goal>>& wanted_goals, Detail wanted_detail,
               const State& state, Valuation& values) const {
    return detail == wanted_detail && SameGoals(goals, wanted_goals) &&
           compiled->model().Read(state, values);
  }
  // Whether the grounding is the one that `state` would have, for every action.
  bool IsGroundedOn(const State& state) const {
    if (grounding == nullptr || !grounding->Covers(state)) return false;
    bool lost = false;
    const auto check = [&](Slot slot, const Value&) { lost |= grounding->HasLost(state, slot); };
    grounding->state().ForEachDifference(state, check);
    state.ForEachDifference(grounding->state(), check);
    return !lost;
  }

  std::shared_ptr<const std::vector<Goal>> goals;
  Detail detail = Detail::kFolded;
  std::shared_ptr<const Grounding> grounding;  // Null if no call has arguments.
  std::shared_ptr<const CompiledRole> compiled;
  size_t goals_bytes = 0;
};

absl::StatusOr<std::shared_ptr<const CompiledRole>> Compiler::Compile(
    const State& state, const std::shared_ptr<const std::vector<Goal>>& goals, Detail detail,
    Budget& budget, Valuation& values) const {
  int comparisons = 0;
  const auto serves = [&](const Entry& entry) {
    if (!entry.Assumes(goals, detail, state, values)) return false;
    if (entry.grounding == nullptr) return true;
    if (!entry.grounding->Covers(state)) return false;
    ++comparisons;
    return CanRestoreGroundedFacts(entry.compiled->model(), *entry.grounding, state, values);
  };
  std::shared_ptr<const Entry> latest = Latest();
  if (latest != nullptr && serves(*latest)) {
    const CompiledRole* const compiled = latest->compiled.get();
    return std::shared_ptr<const CompiledRole>(std::move(latest), compiled);
  }
  const Entries known = All();
  for (const std::shared_ptr<const Entry>& entry : known) {
    if (comparisons == kMostComparisons) break;
    if (entry == latest || !serves(*entry)) continue;
    Keep(entry);
    return entry->compiled;
  }
  auto built = std::make_shared<Entry>(Entry{goals, detail});
  if (absl::Status status = Build(state, known, budget, *built); !status.ok()) return status;
  built->compiled->model().Read(state, values);
  Keep(built);
  return built->compiled;
}

absl::Status Compiler::Build(const State& state, const Entries& known, Budget& budget,
                             Entry& entry) const {
  const Role& role = world_->role();
  std::call_once(indexed_, [&] {
    index_.emplace(role);
    const std::lock_guard lock(mutex_);
    index_bytes_ = HeapBytes(index_);
  });
  if (entry.goals != nullptr) entry.goals_bytes = HeapBytes(*entry.goals);
  auto goals = entry.goals != nullptr
                   ? entry.goals
                   : std::shared_ptr<const std::vector<Goal>>(world_, &role.goals);
  const std::vector<ActionId> actions = index_->ActionsBehind(*goals);
  const bool literal = entry.detail == Detail::kLiteral;
  for (const std::shared_ptr<const Entry>& other : known) {
    if (literal || entry.grounding != nullptr) break;
    if (other->IsGroundedOn(state)) entry.grounding = other->grounding;
  }
  absl::StatusOr<std::vector<Call>> calls =
      literal ? EveryCall(*world_, actions)
              : ReachableCalls(state, actions, entry.grounding, budget);
  if (!calls.ok()) return calls.status();

  // The calls may turn out the same after all, or another thread may have been quicker.
  Valuation values;
  for (const std::shared_ptr<const Entry>& other : All()) {
    if (other->compiled->model().calls == *calls &&
        other->Assumes(entry.goals, entry.detail, state, values)) {
      entry.compiled = other->compiled;
      return absl::OkStatus();
    }
  }
  const ModelOptions options = {.statics = literal ? nullptr : &*index_,
                                .invariants = entry.detail != Detail::kUnguarded};
  absl::StatusOr<Model> model = BuildModel(state, *goals, *std::move(calls), options, budget);
  if (!model.ok()) return model.status();
  entry.compiled = std::make_shared<CompiledRole>(role, std::move(goals), *std::move(model));
  return absl::OkStatus();
}

size_t Compiler::bytes() const {
  const std::lock_guard lock(mutex_);
  size_t total = sizeof(Compiler) + index_bytes_;
  for (auto place = entries_.begin(); place != entries_.end(); ++place) {
    const Entry& entry = **place;
    total += sizeof(Entry) + entry.goals_bytes + entry.compiled->bytes();
    const auto shares = [&](const auto& other) { return other->grounding == entry.grounding; };
    if (entry.grounding != nullptr && std::none_of(entries_.begin(), place, shares)) {
      total += entry.grounding->bytes();
    }
  }
  return total;
}

std::shared_ptr<const Compiler::Entry> Compiler::Latest() const {
  const std::lock_guard lock(mutex_);
  return entries_.empty() ? nullptr : entries_.front();
}

Compiler::Entries Compiler::All() const {
  const std::lock_guard lock(mutex_);
  return entries_;
}

void Compiler::Keep(std::shared_ptr<const Entry> entry) const {
  size_t calls = entry->compiled->model().calls.size();
  Entries kept = {std::move(entry)};
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<const Entry>& older : entries_) {
    if (kept.size() == kMostEntries || calls >= kMostCalls) break;
    if (older->compiled == kept.front()->compiled) continue;
    kept.push_back(older);
    calls += older->compiled->model().calls.size();
  }
  // What is dropped is freed once the lock is released.
  entries_.swap(kept);
}

}  // namespace surefoot::search
