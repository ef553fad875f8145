#include "surefoot/errors.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cpp/src/error_kinds.h"
#include "grpcpp/support/status.h"

namespace surefoot::client {
namespace {

constexpr char kErrorInfoUrl[] = "type.googleapis.com/google.rpc.ErrorInfo";
constexpr char kRunResultUrl[] = "type.googleapis.com/surefoot.v1.RunResult";
constexpr char kOutcomeUrl[] = "type.googleapis.com/surefoot.v1.ActionResult";

template <typename Message>
std::optional<Message> Payload(const absl::Status& status, const char* url) {
  const auto payload = status.GetPayload(url);
  Message message;
  if (!payload || !message.ParseFromString(std::string(*payload))) return std::nullopt;
  return message;
}

absl::Status WithOutcome(const std::string& why, const v1::ActionResult& result) {
  absl::Status status = absl::UnknownError(why);
  status.SetPayload(kOutcomeUrl, absl::Cord(result.SerializeAsString()));
  return status;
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

absl::Status Failed(const std::string& why, FailedOptions options) {
  v1::ActionResult result;
  result.set_outcome(v1::OUTCOME_FAILED);
  result.set_new_key(options.new_key);
  result.set_give_up(!options.retry);
  return WithOutcome(why, result);
}

absl::Status OutcomeUnknown(const std::string& why) {
  v1::ActionResult result;
  result.set_outcome(v1::OUTCOME_UNKNOWN);
  return WithOutcome(why, result);
}

bool IsOutcomeUnknown(const absl::Status& status) {
  return OutcomeOf(status).outcome() == v1::OUTCOME_UNKNOWN;
}

v1::ActionResult OutcomeOf(const absl::Status& status) {
  v1::ActionResult plain;
  plain.set_outcome(status.ok() ? v1::OUTCOME_SUCCEEDED : v1::OUTCOME_FAILED);
  return Payload<v1::ActionResult>(status, kOutcomeUrl).value_or(plain);
}

bool StatesOutcome(const absl::Status& status) {
  return status.GetPayload(kOutcomeUrl).has_value();
}

std::string Describe(const absl::Status& status) {
  if (absl::IsUnknown(status)) return std::string(status.message());
  return status.ToString(absl::StatusToStringMode::kWithNoExtraData);
}

absl::Status ServiceError(absl::StatusCode code, const std::string& message,
                          const v1::ErrorInfo& info) {
  absl::Status status(code, message);
  status.SetPayload(kErrorInfoUrl, absl::Cord(info.SerializeAsString()));
  return status;
}

bool IsOutage(const absl::Status& status) {
  if (ErrorInfoOf(status)) {
    const v1::ErrorReason reason = ReasonOf(status);
    return reason == v1::ERROR_REASON_SHUTTING_DOWN || reason == v1::ERROR_REASON_STORE_UNAVAILABLE;
  }
  // The others are the library's own, or gRPC's limit on the size of a message.
  return !status.ok() && !absl::IsCancelled(status) && !absl::IsAborted(status) &&
         !absl::IsInvalidArgument(status) && !absl::IsResourceExhausted(status);
}

bool IsLasting(const absl::Status& status) {
  // No proxy answers with this code, and the library gives it for a field that does not fit.
  if (absl::IsInvalidArgument(status)) return true;
  const bool refused = absl::IsNotFound(status) || absl::IsUnauthenticated(status) ||
                       absl::IsPermissionDenied(status);
  return (refused && ErrorInfoOf(status)) || ReasonOf(status) == v1::ERROR_REASON_LIMIT_EXCEEDED;
}

}  // namespace surefoot::client
