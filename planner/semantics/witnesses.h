// Spares a quantifier the objects that cannot matter to it.
//
// In `any(pipe[k, j] and wet[k] for k in joint)`, only a `k` with a pipe to `j` can. If `pipe` is
// false by default, an index of its other entries lists those. So following a network takes time
// by its links, and not by the square of its nodes.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "planner/semantics/state.h"

namespace surefoot {

// Whether it is a keyed bool whose entries are false by default.
bool IsSparse(const Variable& variable);

class WitnessFinder {
 public:
  // Takes time by the size of the state, to which it keeps no reference. It relies only on the
  // sparse variables that are `usable`.
  WitnessFinder(const State& state, std::span<const Change> changes,
                absl::FunctionRef<bool(VariableId)> usable);

  // In order, objects of the quantifier's type, among which are all for which its operand is other
  // than false for `any`, true for `all` or 0 for `sum`. Nothing if it cannot narrow them down.
  std::optional<std::vector<ObjectId>> Find(const Expression& quantifier,
                                            std::span<const ObjectId> bound, const World& world);

  // The operations since the last call.
  int64_t TakeWork() { return std::exchange(work_, 0); }
  // Visits each variable that an answer has relied on, with its entries that are not false.
  void ForEachUsed(absl::FunctionRef<void(VariableId, std::span<const Slot>)> visit) const;

 private:
  // The objects of all these lists together.
  using Union = absl::InlinedVector<std::span<const ObjectId>, 4>;
  // From the keys that are fixed to the objects at the key that is sought.
  using Index = absl::flat_hash_map<Arguments, std::vector<ObjectId>>;
  struct Relation {
    bool is_usable = false;
    std::vector<Slot> slots;
    // By the positions of the fixed keys, as bits, and that of the sought one.
    absl::flat_hash_map<std::pair<uint64_t, int>, Index> indexes;
  };
  struct Question {
    std::span<const ObjectId> bound;  // The next name is the one that is sought.
    const World& world;
  };

  std::optional<Union> Exceptions(const Expression& node, bool usual, const Question& question);
  std::optional<Union> LookUp(const Expression& entry, const Question& question);
  void Fill(const Relation& relation, uint64_t fixed, int sought, const World& world, Index& index);

  std::vector<Relation> relations_;  // By variable.
  int64_t work_ = 0;
};

}  // namespace surefoot
