#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/search/task/task.h"

namespace surefoot::search {

// Appends rules to a task whose facts are laid out, one at a time.
class RuleWriter {
 public:
  using SettledFacts = absl::InlinedVector<std::pair<Fact, bool>, 2>;

  RuleWriter(Task& task, const std::vector<Fact>& fact_of);

  void Require(std::span<const FormulaId> conditions);
  void Add(Fact fact) { adds_.push_back(fact); }
  // The rule leads to whatever the write helps.
  void Perform(WriteId id);
  void Finish(OperatorId owner);
  // Call once, after the last rule.
  void Index();

  const SettledFacts& StoredFactsSettledBy(WriteId write);

 private:
  // What the writes of the current rule do to one linear test.
  struct Tally {
    Fact test;
    double gain = 0;
    double loss = 0;
  };

  void Count(const Write& write, Fact test);
  void ResolveTally(const Tally& tally, OperatorId owner);

  Task& task_;
  const Model& model_;
  const std::vector<Fact>& fact_of_;
  std::vector<std::optional<SettledFacts>> settled_;  // By write.

  std::vector<Fact> preconditions_;
  std::vector<Fact> adds_;
  std::vector<Push> pushes_;
  std::vector<WriteId> register_writes_;
  std::vector<Tally> tallies_;
  std::vector<int> tally_of_;  // By fact.
};

}  // namespace surefoot::search
