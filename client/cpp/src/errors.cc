#include "surefoot/errors.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "grpcpp/support/status.h"

namespace surefoot::client {
namespace {

constexpr char kErrorInfoUrl[] = "type.googleapis.com/google.rpc.ErrorInfo";
constexpr char kRunResultUrl[] = "type.googleapis.com/surefoot.v1.RunResult";
constexpr char kOutcomeUrl[] = "type.googleapis.com/surefoot.v1.Outcome";

template <typename Message>
std::optional<Message> Payload(const absl::Status& status, const char* url) {
  const auto payload = status.GetPayload(url);
  Message message;
  if (!payload || !message.ParseFromString(std::string(*payload))) return std::nullopt;
  return message;
}

}  // namespace

absl::Status FromGrpc(const grpc::Status& status) {
  absl::Status result(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  v1::ErrorDetails details;
  if (status.ok() || !details.ParseFromString(status.error_details())) return result;
  for (const google::protobuf::Any& detail : details.details()) {
    result.SetPayload(detail.type_url(), absl::Cord(detail.value()));
  }
  return result;
}

std::optional<v1::ErrorInfo> ErrorInfoOf(const absl::Status& status) {
  return Payload<v1::ErrorInfo>(status, kErrorInfoUrl);
}

v1::ErrorReason ReasonOf(const absl::Status& status) {
  const std::optional<v1::ErrorInfo> info = ErrorInfoOf(status);
  v1::ErrorReason reason = v1::ERROR_REASON_UNSPECIFIED;
  const bool known = info && v1::ErrorReason_Parse("ERROR_REASON_" + info->reason(), &reason);
  return known ? reason : v1::ERROR_REASON_UNSPECIFIED;
}

absl::Status PlanningFailure(const v1::RunResult& result) {
  absl::Status status = absl::FailedPreconditionError(absl::StrCat(
      absl::StripPrefix(v1::Failure_Name(result.failure()), "FAILURE_"), ": ", result.message()));
  status.SetPayload(kRunResultUrl, absl::Cord(result.SerializeAsString()));
  return status;
}

std::optional<v1::RunResult> FailedRunOf(const absl::Status& status) {
  return Payload<v1::RunResult>(status, kRunResultUrl);
}

absl::Status OutcomeUnknown(const std::string& why) {
  absl::Status status = absl::UnknownError(why);
  status.SetPayload(kOutcomeUrl, absl::Cord());
  return status;
}

bool IsOutcomeUnknown(const absl::Status& status) {
  return status.GetPayload(kOutcomeUrl).has_value();
}

}  // namespace surefoot::client
