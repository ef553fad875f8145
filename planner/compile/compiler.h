#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/compile/compiled_role.h"
#include "planner/compile/model/role_index.h"

namespace surefoot::search {

enum class Detail : uint8_t {
  kFolded,     // For planning: only calls that can be reached, with unchanging facts folded in.
  kLiteral,    // For explaining: every call, with its conditions as they were written.
  kUnguarded,  // For explaining: as kFolded, but without the invariants.
};

// Compiles a world's role for requests, and keeps the last few results. It reuses one only where
// compiling afresh would give the same, so that no plan depends on earlier requests. Thread-safe.
class Compiler {
 public:
  explicit Compiler(std::shared_ptr<const World> world) : world_(std::move(world)) {}

  // A compiled role whose model's assumptions hold in `state`, from which `values` is filled.
  // Null `goals` are the role's. The error is RESOURCE_EXHAUSTED, or CANCELLED if interrupted.
  absl::StatusOr<std::shared_ptr<const CompiledRole>> Compile(
      const State& state, const std::shared_ptr<const std::vector<Goal>>& goals, Detail detail,
      Budget& budget, Valuation& values) const;

  // The memory of all that it keeps, without its world.
  size_t bytes() const;

 private:
  struct Entry;
  using Entries = std::vector<std::shared_ptr<const Entry>>;

  // Entries are copied out to be examined, so that requests do not wait for each other.
  std::shared_ptr<const Entry> Latest() const;
  Entries All() const;
  // Makes the entry the latest, in place of any other for its compiled role.
  void Keep(std::shared_ptr<const Entry> entry) const;

  // Gives `entry`, which says what is wanted, its grounding and its compiled role.
  absl::Status Build(const State& state, const Entries& known, Budget& budget, Entry& entry) const;

  const std::shared_ptr<const World> world_;
  mutable std::once_flag indexed_;
  mutable std::optional<RoleIndex> index_;
  mutable std::mutex mutex_;
  mutable size_t index_bytes_ = 0;
  mutable Entries entries_;  // The most recently used first.
};

}  // namespace surefoot::search
