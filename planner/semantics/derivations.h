// The entries of derived facts that have been worked out in one state.
//
// Each thread keeps those of the last few states that it has asked about. So an entry is worked out
// once, however many goals, invariants and assignments read it, and no state grows or needs a lock.
//
// How much work that takes depends on the state: a few links among many objects are quick to
// follow. So the work is counted as it is done, and past kMaxDerivationWork every entry reads as
// unknown.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planner/semantics/derived_entry.h"
#include "planner/semantics/least_fixpoint.h"
#include "planner/semantics/state.h"
#include "planner/semantics/witnesses.h"

namespace surefoot {

class Derivations {
 public:
  // This thread's, for `state` with `changes` in place of its values. Valid until the next call.
  static Derivations& Of(const State& state, std::span<const Change> changes);

  Derivations(uint64_t stamp, std::span<const Change> changes)
      : stamp_(stamp), changes_(changes.begin(), changes.end()) {}

  // `state` must be the one that it was asked for with, or a copy.
  Scalar Read(const DerivedEntry& entry, const State& state);
  // As WitnessFinder::Find.
  std::optional<std::vector<ObjectId>> Witnesses(const Expression& quantifier,
                                                 std::span<const ObjectId> bound,
                                                 const State& state);

  // Counts operations. False once they are too many.
  bool Spend(double work) {
    work_ += work;
    return !exhausted();
  }
  bool exhausted() const;

 private:
  bool IsOf(const State& state, std::span<const Change> changes) const;

  const uint64_t stamp_;
  const Changes changes_;
  LeastFixpoint<DerivedEntry> entries_;
  std::optional<WitnessFinder> witnesses_;
  double work_ = 0;
};

// Tells whether this thread has met the limit since the watch was made. What was evaluated
// meanwhile may then be unknown for that reason alone, and must not decide anything.
class DerivationWatch {
 public:
  DerivationWatch() = default;
  DerivationWatch(const DerivationWatch&) = delete;
  DerivationWatch& operator=(const DerivationWatch&) = delete;
  // Drops the derivations that met it, so that a smaller question about their state is answered.
  ~DerivationWatch() {
    if (met_limit()) DropExhausted();
  }

  bool met_limit() const { return overruns_ != overruns_before_; }
  // Requires met_limit(). Such as "working out `wet` takes over … operations in this state".
  static std::string Describe();

 private:
  friend class Derivations;

  static void DropExhausted();

  static inline constinit thread_local uint64_t overruns_ = 0;
  uint64_t overruns_before_ = overruns_;
};

}  // namespace surefoot
