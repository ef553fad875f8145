#include "server/services/role_source.h"

#include <utility>

#include "absl/strings/str_cat.h"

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

}  // namespace

RoleFile CheckDefinition(const v1::Role& definition) {
  CheckedRole checked = CheckRole(definition);
  RoleFile file;
  file.definition = definition;
  file.role = std::move(checked.role);
  file.diagnostics = std::move(checked.diagnostics);
  return file;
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
