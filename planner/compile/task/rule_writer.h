#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "planner/compile/task/task.h"
#include "planner/compile/task/value_index.h"

namespace surefoot::search {

// Appends rules to a task whose facts are laid out, one at a time.
class RuleWriter {
 public:
  RuleWriter(Task& task, const std::vector<Fact>& fact_of);

  void Require(std::span<const FormulaId> conditions);
  void Add(Fact fact) { adds_.push_back(fact); }
  // The rule leads to whatever the write helps.
  void Perform(WriteId id);
  void Finish(OperatorId owner);
  // Call once, after the last rule.
  void Index();

  // What a write does to the stored facts, in the order of their words: first its clearing, which
  // is mostly empty and else the same for each write to its variable, and then its own updates.
  std::span<const Update> ClearingOf(WriteId write);
  std::span<const Update> StoredUpdatesOf(WriteId write);
  // The work since the last call, for polling.
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  // What the writes of the current rule do to one linear test.
  struct Tally {
    Fact test;
    double gain = 0;
    double loss = 0;
  };

  // Null unless the write is of a constant to a variable with many facts.
  ValueIndex* IndexFor(const Write& write);
  // Those of its variable, less some that it is sure to make false.
  std::span<const Fact> FactsFor(const Write& write);
  void Count(const Write& write, Fact test);
  void ResolveTally(const Tally& tally, OperatorId owner);

  Task& task_;
  const Model& model_;
  const std::vector<Fact>& fact_of_;
  std::vector<std::optional<absl::InlinedVector<Update, 1>>> stored_updates_;  // By write.
  absl::flat_hash_map<Var, ValueIndex> indexes_;
  int64_t work_ = 0;

  std::vector<Fact> preconditions_;
  std::vector<Fact> adds_;
  std::vector<Push> pushes_;
  std::vector<WriteId> register_writes_;
  std::vector<Tally> tallies_;
  std::vector<int> tally_of_;  // By fact.
};

}  // namespace surefoot::search
