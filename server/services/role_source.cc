#include "server/services/role_source.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/expressions/limits.h"
#include "planner/formats/pddl.h"
#include "planner/formats/pddl_instance.h"
#include "planner/formats/role_file.h"
#include "planner/formats/yaml.h"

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

RoleFile CheckMessage(const v1::Role& definition) {
  CheckedRole checked = CheckRole(definition);
  RoleFile file;
  if (checked.role) file.definition = definition;
  file.role = std::move(checked.role);
  file.diagnostics = std::move(checked.diagnostics);
  return file;
}

// For a request with the fields `role` and `source`.
template <typename Request>
absl::StatusOr<RoleFile> CheckRequestedRole(const Request& request) {
  if (request.has_role()) return CheckMessage(request.role());
  if (request.has_source()) {
    return ReadRoleFile(request.source().text(), request.source().filename());
  }
  return Error(v1::ERROR_REASON_INVALID_REQUEST, "give the role as `role` or as `source`");
}

absl::StatusOr<std::shared_ptr<const RoleVersion>> VersionOf(RoleFile checked) {
  if (!checked.role) return Refusal(checked.diagnostics);
  v1::StoredRole stored;
  *stored.mutable_role() = std::move(checked.definition);
  return std::make_shared<const RoleVersion>(std::move(stored), std::move(checked.role));
}

// What the cache remembers of a source text that was read before.
struct KnownSource {
  std::string name;
  std::string definition;
};

// Aliases can make a short text as long as any.
size_t ExpandedBytes(const v1::Source& source) {
  return MayHaveYamlAliases(source.text()) ? kMaxRoleBytes : source.text().size();
}

}  // namespace

size_t InputBytes(const v1::PutRoleRequest& request) {
  return request.has_source() ? ExpandedBytes(request.source()) : request.ByteSizeLong();
}

// To check a problem's costs, it may have to be grounded.
size_t InputBytes(const v1::ValidateRoleRequest& request) {
  if (request.has_problem()) return kMaxRoleBytes;
  return request.has_source() ? ExpandedBytes(request.source()) : request.ByteSizeLong();
}

absl::StatusOr<v1::ValidateRoleResponse> Validate(const v1::ValidateRoleRequest& request) {
  if (request.has_problem()) {
    if (request.has_source()) return ValidateProblem(request.problem(), request.source());
    return Error(v1::ERROR_REASON_INVALID_REQUEST, "a `problem` needs its domain as `source`");
  }
  SUREFOOT_ASSIGN_OR_RETURN(RoleFile checked, CheckRequestedRole(request));
  return Verdict(checked.diagnostics, checked.role != nullptr, std::move(checked.definition));
}

absl::StatusOr<std::shared_ptr<const RoleVersion>> CheckDefinition(const v1::Role& definition) {
  return VersionOf(CheckMessage(definition));
}

std::shared_ptr<const RoleVersion> FindUnchanged(const v1::PutRoleRequest& request,
                                                 Catalog& catalog) {
  if (request.has_role()) {
    auto kept = catalog.FindRole(request.role().name());
    return kept && kept->definition == CanonicalBytes(request.role()) ? kept : nullptr;
  }
  const auto known = std::static_pointer_cast<const KnownSource>(
      catalog.cache().Find(Cache::Kind::kRoleSource, request.source().text()));
  auto kept = known ? catalog.FindRole(known->name) : nullptr;
  return kept && kept->definition == known->definition ? kept : nullptr;
}

absl::StatusOr<std::shared_ptr<const RoleVersion>> CheckPut(const v1::PutRoleRequest& request,
                                                            Catalog& catalog) {
  if (auto unchanged = FindUnchanged(request, catalog)) return unchanged;
  SUREFOOT_ASSIGN_OR_RETURN(RoleFile checked, CheckRequestedRole(request));
  SUREFOOT_ASSIGN_OR_RETURN(auto version, VersionOf(std::move(checked)));
  if (request.has_source()) {
    auto known =
        std::make_shared<KnownSource>(KnownSource{version->role->name, version->definition});
    const size_t bytes = sizeof(KnownSource) + HeapBytes(known->name, known->definition);
    catalog.cache().Keep(Cache::Kind::kRoleSource, request.source().text(), std::move(known),
                         {.bytes = bytes});
  }
  return version;
}

}  // namespace surefoot::server
