#include "server/catalog/role_version.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "planner/base/error.h"
#include "planner/roles/check_role.h"
#include "planner/runs/standing.h"

namespace surefoot::server {
namespace {

// Whether it spells out the type that its initial value implies anyway.
bool RepeatsType(const v1::Variable& variable) {
  const v1::Value& initial = variable.initial();
  switch (variable.type()) {
    case v1::VALUE_TYPE_BOOL:
      return initial.has_bool_value();
    case v1::VALUE_TYPE_INT:
      return initial.has_int_value();
    case v1::VALUE_TYPE_DOUBLE:
      return initial.has_double_value();
    case v1::VALUE_TYPE_STRING:
      return initial.has_string_value() || !variable.object_type().empty();
    case v1::VALUE_TYPE_JSON:
      return initial.has_json_value();
    default:
      return false;
  }
}

}  // namespace

absl::StatusOr<std::shared_ptr<const RoleVersion>> RoleVersion::Load(v1::StoredRole stored) {
  CheckedRole checked = CheckRole(stored.role());
  if (!checked.role) {
    return Error(v1::ERROR_REASON_INTERNAL,
                 absl::StrCat("the stored role `", stored.role().name(),
                              "` fails its checks: ", ToString(checked.diagnostics.front())));
  }
  return std::make_shared<const RoleVersion>(std::move(stored), std::move(checked.role));
}

RoleVersion::RoleVersion(v1::StoredRole stored, std::shared_ptr<const Role> role)
    : stored(std::move(stored)),
      definition(CanonicalBytes(this->stored.role())),
      role(std::move(role)),
      world(std::make_shared<const World>(this->role)),
      matters(VariablesThatMatter(*this->role)),
      bytes(sizeof(RoleVersion) + sizeof(Role) + this->stored.SpaceUsedLong() +
            HeapBytes(definition, *this->role) + world->bytes()) {}

std::string CanonicalBytes(const v1::Role& definition) {
  if (std::ranges::any_of(definition.state(), RepeatsType)) {
    v1::Role plain = definition;
    for (v1::Variable& variable : *plain.mutable_state()) {
      if (RepeatsType(variable)) variable.clear_type();
    }
    return CanonicalBytes(plain);
  }
  std::string bytes(definition.ByteSizeLong(), '\0');
  google::protobuf::io::ArrayOutputStream array(bytes.data(), static_cast<int>(bytes.size()));
  google::protobuf::io::CodedOutputStream stream(&array);
  stream.SetSerializationDeterministic(true);
  definition.SerializeWithCachedSizes(&stream);
  stream.Trim();
  return bytes;
}

absl::Status RoleNotFound(const std::string& name) {
  return Error(v1::ERROR_REASON_ROLE_NOT_FOUND, absl::StrCat("there is no role `", name, "`"));
}

}  // namespace surefoot::server
