#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/analysis/explained_plan.h"
#include "planner/roles/check_role.h"

namespace surefoot {

absl::StatusOr<PlanQuery> ReadPlanOptions(const v1::PlanOptions& options, const World& world) {
  static_assert(static_cast<int>(Strategy::kBackwardChaining) + 1 ==
                v1::STRATEGY_BACKWARD_CHAINING);
  if (!v1::Strategy_IsValid(options.strategy())) {
    return absl::InvalidArgumentError(absl::StrCat("there is no strategy ", options.strategy()));
  }
  if (options.effort() < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("effort must not be negative, but is ", options.effort()));
  }
  if (options.max_goals() < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_goals must not be negative, but is ", options.max_goals()));
  }
  PlanQuery query = {.effort = options.effort(), .max_goals = options.max_goals()};
  if (options.strategy() != v1::STRATEGY_UNSPECIFIED) {
    query.strategy = static_cast<Strategy>(options.strategy() - 1);
  }
  if (options.goals().empty()) return query;
  CheckedGoals checked = CheckGoals(options.goals(), world.role().vocabulary, world.objects());
  if (!checked.diagnostics.empty()) {
    const size_t more = checked.diagnostics.size() - 1;
    return absl::InvalidArgumentError(absl::StrCat(
        ToString(checked.diagnostics[0]), more > 0 ? absl::StrCat(" (and ", more, " more)") : ""));
  }
  query.goals = std::make_shared<const std::vector<Goal>>(std::move(checked.goals));
  return query;
}

}  // namespace surefoot
