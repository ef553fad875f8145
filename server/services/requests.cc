#include "server/services/requests.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/expressions/text.h"

namespace surefoot::server {

absl::Status CheckName(const std::string& name, const char* field) {
  if (!name.empty()) return CheckNameIfGiven(name, field);
  return Error(v1::ERROR_REASON_INVALID_REQUEST, absl::StrCat("`", field, "` is required"));
}

absl::Status CheckNameIfGiven(const std::string& name, const char* field) {
  constexpr size_t kMaxBytes = 256;
  if (name.size() > kMaxBytes) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED, absl::StrCat("`", field, "` may have ", kMaxBytes,
                                                               " bytes, but has ", name.size()));
  }
  if (std::ranges::any_of(name, absl::ascii_iscntrl)) {
    return Error(v1::ERROR_REASON_INVALID_REQUEST,
                 absl::StrCat("`", field, "` contains a control character"));
  }
  return absl::OkStatus();
}

absl::Status CheckNames(const v1::Start& start) {
  SUREFOOT_TRY(CheckName(start.instance(), "instance"));
  SUREFOOT_TRY(CheckNameIfGiven(start.request_id(), "request_id"));
  return CheckNameIfGiven(start.attempt_id(), "attempt_id");
}

absl::Status CheckNewName(const std::string& name, const char* field) {
  for (std::string_view rest = name; !rest.empty();) {
    if (!IsControl(TakeCharacter(rest))) continue;
    return Error(v1::ERROR_REASON_INVALID_REQUEST,
                 absl::StrCat("`", field, "` contains a control character: ", Quoted(name)));
  }
  return absl::OkStatus();
}

absl::Status CheckEtag(const std::string& given, const std::string& current) {
  if (given.empty() || given == current) return absl::OkStatus();
  return Error(v1::ERROR_REASON_ETAG_MISMATCH,
               "the etag is not the current one: read it again, and retry");
}

absl::Status CheckScope(const Caller& caller, Scope needed, absl::string_view deed) {
  if (caller.scope >= needed) return absl::OkStatus();
  return Error(v1::ERROR_REASON_PERMISSION_DENIED,
               absl::StrCat(deed, " needs the scope `", ScopeName(needed),
                            "`, and this token has `", ScopeName(caller.scope), "`"));
}

const char* ScopeName(Scope scope) {
  constexpr std::array kNames = {"none", "read", "agent", "operator", "admin"};
  return kNames[static_cast<size_t>(scope)];
}

}  // namespace surefoot::server
