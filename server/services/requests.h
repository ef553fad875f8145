// Checks on the parts that many requests have.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "server/services/rpc.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot::server {

// Names and ids are 1 to 256 bytes with no control characters. `field` is for the message.
absl::Status CheckName(const std::string& name, const char* field);
absl::Status CheckNameIfGiven(const std::string& name, const char* field);
absl::Status CheckNames(const v1::Start& start);
// Stricter, with Unicode's control characters too, which older stores may have in their names.
absl::Status CheckNewName(const std::string& name, const char* field);

// An empty `given` matches anything.
absl::Status CheckEtag(const std::string& given, const std::string& current);

// `deed` completes the sentence "… needs the scope".
absl::Status CheckScope(const Caller& caller, Scope needed, absl::string_view deed);

// As in a tokens file.
const char* ScopeName(Scope scope);

}  // namespace surefoot::server
