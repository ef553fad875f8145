// Limits on what users may give. Input past one is refused; docs/roles.md lists them.

#pragma once

#include <cstddef>
#include <cstdint>

namespace surefoot {

inline constexpr size_t kMaxRoleBytes = size_t{16} << 20;  // As a message, or as any file.
inline constexpr size_t kMaxExpressionBytes = size_t{1} << 20;
inline constexpr size_t kMaxStringBytes = size_t{1} << 20;  // Also of JSON text.
inline constexpr int kMaxJsonDepth = 100;
inline constexpr size_t kMaxNameBytes = 256;

// Of the syntax tree. Every walk over an expression may recurse this deep.
inline constexpr int kMaxExpressionDepth = 500;
// Keys of a variable; also parameters and quantified names in scope at once.
inline constexpr size_t kMaxArity = 64;
inline constexpr int kMaxListedEntries = 1000;  // In one `observes` or `forgets`.
inline constexpr int kMaxTypeDepth = 100;       // Ancestors of one type.
inline constexpr size_t kMaxObjects = 1'000'000;
// Operations to evaluate one action, all goals or all invariants, with every quantifier written
// out.
inline constexpr int64_t kMaxEvaluationWork = 10'000'000;
// Operations to work out, in one state, the entries of derived facts that are read there.
inline constexpr int64_t kMaxDerivationWork = 10'000'000;
// The same, to write out for a plan all the entries that its steps may come to read.
inline constexpr int64_t kMaxWrittenOutWork = 50'000'000;
// Pairs of a use of a derived fact and a variable that the fact reads.
inline constexpr size_t kMaxDerivedLinks = 10'000'000;

// Pairs of an action that assigns a variable and an invariant that reads it.
inline constexpr size_t kMaxInvariantLinks = 10'000'000;

// Mistakes listed for one input.
inline constexpr size_t kMaxMistakes = 200;

}  // namespace surefoot
