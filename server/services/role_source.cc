#include "server/services/role_source.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/formats/pddl.h"
#include "planner/formats/pddl_instance.h"

namespace surefoot::server {
namespace {

// A status has little room, and ValidateRole gives the full list.
absl::Status Refusal(const Diagnostics& mistakes) {
  constexpr size_t kRoom = 600;
  std::string message = ToString(mistakes.front());
  size_t shown = 1;
  for (; shown < mistakes.size() && message.size() < kRoom; ++shown) {
    absl::StrAppend(&message, "\n", ToString(mistakes[shown]));
  }
  if (shown < mistakes.size()) {
    absl::StrAppend(&message, "\nand ", mistakes.size() - shown,
                    " more: ValidateRole lists them all");
  }
  return Error(v1::ERROR_REASON_INVALID_ROLE, message);
}

v1::ValidateRoleResponse Verdict(const Diagnostics& mistakes, bool valid, v1::Role definition) {
  v1::ValidateRoleResponse response;
  response.set_valid(valid);
  response.mutable_diagnostics()->Add(mistakes.begin(), mistakes.end());
  if (valid) *response.mutable_role() = std::move(definition);
  return response;
}

v1::ValidateRoleResponse ValidateProblem(const v1::Source& problem, const v1::Source& domain) {
  PddlProblem read =
      ReadPddlProblem(problem.text(), problem.filename(), domain.text(), domain.filename());
  v1::ValidateRoleResponse response =
      Verdict(read.diagnostics, read.state.has_value(), std::move(read.definition));
  response.mutable_diagnostics()->Add(read.warnings.begin(), read.warnings.end());
  if (read.state) {
    *response.mutable_instance() =
        TakePddlInstance(*response.mutable_role(), read.objects, *read.state);
  }
  return response;
}

}  // namespace

RoleFile CheckDefinition(const v1::Role& definition) {
  CheckedRole checked = CheckRole(definition);
  RoleFile file;
  file.definition = definition;
  file.role = std::move(checked.role);
  file.diagnostics = std::move(checked.diagnostics);
  return file;
}

absl::StatusOr<v1::ValidateRoleResponse> Validate(const v1::ValidateRoleRequest& request) {
  if (request.has_problem()) {
    if (request.has_source()) return ValidateProblem(request.problem(), request.source());
    return Error(v1::ERROR_REASON_INVALID_REQUEST, "a `problem` needs its domain as `source`");
  }
  absl::StatusOr<RoleFile> checked = CheckRequestedRole(request);
  SUREFOOT_TRY(checked.status());
  return Verdict(checked->diagnostics, checked->role != nullptr, std::move(checked->definition));
}

absl::StatusOr<std::shared_ptr<RoleVersion>> Compile(absl::StatusOr<RoleFile> checked) {
  SUREFOOT_TRY(checked.status());
  if (!checked->role) return Refusal(checked->diagnostics);
  absl::StatusOr<std::shared_ptr<const Model>> model = Model::Create(checked->role);
  SUREFOOT_TRY(model.status());
  auto version = std::make_shared<RoleVersion>();
  *version->stored.mutable_role() = std::move(checked->definition);
  version->role = checked->role;
  version->model = *std::move(model);
  return version;
}

}  // namespace surefoot::server
