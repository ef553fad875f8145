#include "tests/search/example.h"

#include <cstdlib>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "planner/formats/role_file.h"

namespace surefoot {
namespace {

State InitialStateOf(std::string_view yaml) {
  const RoleFile file = ReadRoleFile(yaml, "example");
  if (file.role == nullptr) {
    std::cerr << yaml << '\n' << ToString(file.diagnostics[0]) << '\n';
    std::abort();
  }
  return State(World::Create(file.role).value());
}

}  // namespace

Example::Example(std::string_view yaml)
    : state_(InitialStateOf(yaml)), planner_(state_.shared_world()) {}

Example& Example::Set(std::string_view slot, Value value) {
  state_.Set(world().FindSlot(slot).value(), std::move(value));
  return *this;
}

Call Example::CallOf(std::string_view text) const {
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ');
  return world().FindCall(words[0], std::span(words).subspan(1)).value();
}

std::shared_ptr<const std::vector<Goal>> Example::Goals(
    const std::vector<std::string>& conditions) const {
  v1::PlanOptions options;
  for (const std::string& condition : conditions) {
    v1::Goal& goal = *options.add_goals();
    goal.set_name(absl::StrCat("g", options.goals_size()));
    goal.set_condition(condition);
  }
  return ReadPlanOptions(options, world()).value().goals;
}

v1::Plan Example::Explain(const PlanQuery& query, const SearchLimits& limits) const {
  return PlanAndExplain(planner_, state_, query, limits).value().message;
}

std::string StepsOf(const v1::Plan& plan) {
  return absl::StrJoin(plan.steps(), ", ", [](std::string* out, const v1::Step& step) {
    out->append(step.action());
    for (const std::string& argument : step.arguments()) absl::StrAppend(out, " ", argument);
  });
}

std::string VerdictsOf(const v1::Plan& plan) {
  return absl::StrJoin(plan.goals(), ", ", [](std::string* out, const v1::GoalVerdict& goal) {
    absl::StrAppend(out, goal.name(), " ",
                    v1::Verdict_Name(goal.verdict()).substr(std::size("VERDICT_") - 1));
  });
}

}  // namespace surefoot
