#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/grounding/grounding.h"
#include "planner/search/compiled_role.h"
#include "planner/search/model/role_index.h"

namespace surefoot::search {

enum class Detail : uint8_t {
  kFolded,     // For planning: only calls that can be reached, with unchanging facts folded in.
  kLiteral,    // For explaining: every call, with its conditions as they were written.
  kUnguarded,  // For explaining: as kFolded, but without the invariants.
};

// Compiles a world's role for requests, and keeps the last few results. Thread-safe.
class Compiler {
 public:
  explicit Compiler(std::shared_ptr<const World> world) : world_(std::move(world)) {}

  // A compiled role whose model's assumptions hold in `state`, from which `values` is filled.
  // Null `goals` are the role's. The error is RESOURCE_EXHAUSTED, or CANCELLED if interrupted.
  absl::StatusOr<std::shared_ptr<const CompiledRole>> Compile(
      const State& state, const std::shared_ptr<const std::vector<Goal>>& goals, Detail detail,
      Budget& budget, Valuation& values) const;

 private:
  struct Entry {
    std::shared_ptr<const std::vector<Goal>> goals;
    Detail detail = Detail::kFolded;
    std::shared_ptr<const Grounding> grounding;  // Null if no call has arguments.
    std::shared_ptr<const CompiledRole> compiled;
  };

  absl::StatusOr<Entry> Build(const State& state,
                              const std::shared_ptr<const std::vector<Goal>>& goals, Detail detail,
                              Budget& budget) const;

  std::shared_ptr<const Grounding> FindGrounding(const State& state) const;

  const std::shared_ptr<const World> world_;
  mutable std::once_flag indexed_;
  mutable std::optional<RoleIndex> index_;
  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;  // The most recently used first.
};

}  // namespace surefoot::search
