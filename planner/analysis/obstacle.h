#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "planner/compile/compiler.h"
#include "planner/planning/own_calls.h"
#include "planner/planning/query.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot::search {

// Says what stands in the way of the goals that one plan has proven unreachable.
class ObstacleExplainer {
 public:
  // `unreachable` lists those goals. The other arguments must outlive it.
  ObstacleExplainer(const Compiler& compiler, const State& state, const PlanQuery& query,
                    std::vector<int> unreachable, const SearchLimits& limits);

  // Fills in the goal's obstacle and remedies. If the budget does not stretch to a better one, the
  // obstacle is that every state was examined. Returns a sentence on what the fields cannot say, or
  // an empty one.
  std::string Explain(int goal, Budget& budget, v1::GoalVerdict& out);

 private:
  // The role with its conditions as they were written, and with calls that can never run: all of
  // them if they are few, and otherwise the nearest. Null if that is too large.
  std::shared_ptr<const CompiledRole> CompileLiterally() const;
  std::optional<std::string> ExplainLikeAnother(int goal, Budget& budget, v1::GoalVerdict& out);

  const Compiler& compiler_;
  const State& state_;
  const PlanQuery& query_;
  const std::vector<int> unreachable_;
  const SearchLimits& limits_;
  std::optional<std::shared_ptr<const CompiledRole>> literal_;  // Made on first use.
  // For many goals.
  std::optional<OwnCalls> own_calls_;
  NameSet shapes_;
  int whole_looks_ = 0;
};

}  // namespace surefoot::search
