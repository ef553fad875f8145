#include "client/cli/remote/advice.h"

#include "absl/strings/str_cat.h"
#include "surefoot/errors.h"

namespace surefoot::cli {
namespace {

std::string AdviceOn(const absl::Status& error) {
  v1::ErrorInfo info = client::ErrorInfoOf(error).value_or(v1::ErrorInfo());
  auto& metadata = *info.mutable_metadata();
  switch (client::ReasonOf(error)) {
    case v1::ERROR_REASON_UNSPECIFIED:
      if (!absl::IsUnavailable(error)) return "";
      return "Is surefootd running there? One that uses TLS needs --tls or --tls-ca.\n"
             "Name another with --server or SUREFOOT_SERVER, or do without one: --store FILE.";
    case v1::ERROR_REASON_UNAUTHENTICATED:
      return "Give a token in SUREFOOT_TOKEN, or with --token.";
    case v1::ERROR_REASON_ROLE_NOT_FOUND:
      return "See `surefoot role list`, or store it with `surefoot role apply`.";
    case v1::ERROR_REASON_INSTANCE_NOT_FOUND:
      return "See `surefoot instance list`.";
    case v1::ERROR_REASON_ROLE_INCOMPATIBLE:
      return "To delete the values that have no place, use `surefoot role apply --discard-state`.";
    case v1::ERROR_REASON_ROLE_OUTDATED:
      return "To go back to it, use --update-role or `surefoot role apply`.";
    case v1::ERROR_REASON_RUN_IN_PROGRESS:
      return absl::StrCat("Wait for it, or end it: surefoot run cancel ", metadata["run_id"]);
    case v1::ERROR_REASON_STEP_IN_DOUBT:
      return "Find out what became of it, then, with the same --server or --store:\n" +
             ResolveAdvice(metadata["run_id"], metadata["step"]);
    default:
      return "";
  }
}

}  // namespace

absl::Status WithAdvice(const absl::Status& error) {
  const std::string advice = AdviceOn(error);
  if (advice.empty()) return error;
  return {error.code(), absl::StrCat(error.message(), "\n", advice)};
}

std::string ResolveAdvice(const std::string& run_id, const std::string& step) {
  return absl::StrCat("surefoot run resolve ", run_id, " ", step, " executed|failed|not-run");
}

}  // namespace surefoot::cli
