#include "planner/base/error.h"

#include "absl/strings/cord.h"
#include "absl/strings/strip.h"

namespace surefoot {
namespace {

constexpr char kErrorInfoPayload[] = "surefoot.v1.ErrorInfo";

absl::StatusCode CodeOf(v1::ErrorReason reason) {
  switch (reason) {
    case v1::ERROR_REASON_INVALID_REQUEST:
    case v1::ERROR_REASON_INVALID_ROLE:
    case v1::ERROR_REASON_INVALID_REPORT:
    case v1::ERROR_REASON_UNKNOWN_STEP:
    case v1::ERROR_REASON_UNEXPECTED_MESSAGE:
      return absl::StatusCode::kInvalidArgument;
    case v1::ERROR_REASON_ROLE_NOT_FOUND:
    case v1::ERROR_REASON_INSTANCE_NOT_FOUND:
    case v1::ERROR_REASON_RUN_NOT_FOUND:
    case v1::ERROR_REASON_SERVICE_NOT_FOUND:
      return absl::StatusCode::kNotFound;
    case v1::ERROR_REASON_INSTANCE_EXISTS:
      return absl::StatusCode::kAlreadyExists;
    case v1::ERROR_REASON_ETAG_MISMATCH:
    case v1::ERROR_REASON_RUN_IN_PROGRESS:
    case v1::ERROR_REASON_RUN_INTERRUPTED:
      return absl::StatusCode::kAborted;
    case v1::ERROR_REASON_STEP_IN_DOUBT:
    case v1::ERROR_REASON_RESOLUTION_CONFLICT:
    case v1::ERROR_REASON_ROLE_INCOMPATIBLE:
    case v1::ERROR_REASON_ROLE_IN_USE:
    case v1::ERROR_REASON_INSTANCE_FINISHED:
    case v1::ERROR_REASON_ROLE_OUTDATED:
    case v1::ERROR_REASON_OBJECT_IN_USE:
      return absl::StatusCode::kFailedPrecondition;
    case v1::ERROR_REASON_LIMIT_EXCEEDED:
    case v1::ERROR_REASON_OVERLOADED:
      return absl::StatusCode::kResourceExhausted;
    case v1::ERROR_REASON_STORE_UNAVAILABLE:
    case v1::ERROR_REASON_SHUTTING_DOWN:
      return absl::StatusCode::kUnavailable;
    case v1::ERROR_REASON_UNAUTHENTICATED:
      return absl::StatusCode::kUnauthenticated;
    case v1::ERROR_REASON_PERMISSION_DENIED:
      return absl::StatusCode::kPermissionDenied;
    default:
      return absl::StatusCode::kInternal;
  }
}

v1::ErrorInfo InfoFor(v1::ErrorReason reason) {
  v1::ErrorInfo info;
  info.set_reason(std::string(absl::StripPrefix(v1::ErrorReason_Name(reason), "ERROR_REASON_")));
  info.set_domain("surefoot");
  return info;
}

}  // namespace

absl::Status Error(v1::ErrorReason reason, absl::string_view message, ErrorMetadata metadata) {
  v1::ErrorInfo info = InfoFor(reason);
  for (const auto& [key, value] : metadata) (*info.mutable_metadata())[key] = value;
  absl::Status error(CodeOf(reason), message);
  error.SetPayload(kErrorInfoPayload, absl::Cord(info.SerializeAsString()));
  return error;
}

absl::Status WithReason(v1::ErrorReason reason, const absl::Status& status) {
  if (status.ok()) return status;
  return Error(absl::IsResourceExhausted(status) ? v1::ERROR_REASON_LIMIT_EXCEEDED : reason,
               status.message());
}

bool IsTransient(const absl::Status& status) {
  return absl::IsUnavailable(status) ||
         (absl::IsResourceExhausted(status) && ErrorInfoOf(status).reason() == "OVERLOADED");
}

v1::ErrorInfo ErrorInfoOf(const absl::Status& error) {
  v1::ErrorInfo info;
  const auto payload = error.GetPayload(kErrorInfoPayload);
  if (payload && info.ParseFromString(std::string(*payload))) return info;
  return InfoFor(v1::ERROR_REASON_INTERNAL);
}

}  // namespace surefoot
