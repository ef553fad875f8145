// Who may call, and with what scope.

#pragma once

#include <array>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/options.h"
#include "server/services/rpc.h"

namespace surefoot::server {

// Immutable. No error ever quotes a token.
class Access {
 public:
  // Refuses malformed tokens, an incomplete TLS set-up, and an address that others can reach with
  // neither tokens nor client certificates, unless the options say that this is meant.
  static absl::StatusOr<Access> Create(const Options& options);

  // The scope that an `authorization` header gives. With no tokens set up, all callers are admins.
  absl::StatusOr<Scope> Authenticate(absl::string_view authorization) const;

 private:
  using Digest = std::array<unsigned char, 32>;
  struct Token {
    Digest digest;
    Scope scope;
  };

  static Digest DigestOf(absl::string_view token);

  std::vector<Token> tokens_;
};

// Whether only this machine can reach `host:port` or `unix:path`.
bool IsLocal(absl::string_view address);

// The trace id in a W3C `traceparent` header, or empty if the header is not valid.
std::string TraceIdOf(absl::string_view traceparent);

}  // namespace surefoot::server
