// Which calls are about which goals' objects, where `each` has made very many goals.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/compile/compiled_role.h"

namespace surefoot::search {

// More goals of `each` than this are *many*, and so are more objects of one type.
inline constexpr int kManyGoals = 32;

// Whose business a call or an entry with these objects is, as one ground goal sees it.
enum class Concern : uint8_t {
  kOwn,       // It names one of the goal's objects.
  kAnothers,  // It does not, but names another of the same type.
  kShared,
};
Concern ConcernOf(const Goal& goal, const Arguments& objects, const World& world);

class OwnCalls {
 public:
  // `compiled` must outlive this.
  OwnCalls(const CompiledRole& compiled, const World& world);

  // The model's calls, less the `banned` ones and those that name one of many objects which has a
  // goal, but none among `goals`. Both lists of calls are ascending.
  std::vector<Call> For(const GoalSet& goals, std::span<const CallId> banned) const;

 private:
  const CompiledRole& compiled_;
  // For each such object, the calls in which it is the first.
  absl::flat_hash_map<ObjectId, std::vector<CallId>> calls_about_;
  std::vector<CallId> shared_calls_;  // The others.
};

}  // namespace surefoot::search
