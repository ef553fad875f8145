#include "server/transport/access.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "planner/base/error.h"
#include "server/services/requests.h"

namespace surefoot::server {
namespace {

constexpr size_t kMinTokenLength = 16;

absl::StatusOr<Scope> ReadScope(absl::string_view word) {
  for (const Scope scope : {Scope::kRead, Scope::kAgent, Scope::kOperator, Scope::kAdmin}) {
    if (absl::EqualsIgnoreCase(word, ScopeName(scope))) return scope;
  }
  return absl::InvalidArgumentError("must start with a scope: read, agent, operator or admin");
}

absl::Status CheckToken(absl::string_view token) {
  if (token.size() >= kMinTokenLength && std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("needs a token of at least ", kMinTokenLength,
                                                 " ASCII characters; try `openssl rand -hex 32`"));
}

absl::Status CheckExposure(const Options& options, bool has_tokens) {
  if (options.tls_certificate.empty() != options.tls_key.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  }
  if (!options.tls_client_ca.empty() && options.tls_key.empty()) {
    return absl::InvalidArgumentError("--tls-client-ca needs --tls-cert and --tls-key");
  }
  if (IsLocal(options.listen) || has_tokens || !options.tls_client_ca.empty() || options.insecure) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("other machines can reach ", options.listen,
                   ", so callers must prove who they are. Set SUREFOOT_TOKENS=\"admin $(openssl "
                   "rand -hex 32)\", "
                   "or give --tokens-file or --tls-client-ca; --insecure lets anyone in"));
}

}  // namespace

// Tokens are `SCOPE TOKEN`, one to a line or separated by commas. `#` starts a comment line.
absl::StatusOr<Access> Access::Create(const Options& options) {
  Access access;
  int number = 0;
  for (absl::string_view line :
       absl::StrSplit(absl::StripPrefix(options.tokens, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), "#")) continue;
    for (const absl::string_view entry : absl::StrSplit(line, ',', absl::SkipWhitespace())) {
      const std::vector<absl::string_view> words =
          absl::StrSplit(entry, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
      const absl::StatusOr<Scope> scope = ReadScope(words.empty() ? "" : words[0]);
      absl::Status status = scope.status();
      if (words.size() != 2) status.Update(absl::InvalidArgumentError("must be `SCOPE TOKEN`"));
      if (status.ok()) status = CheckToken(words[1]);
      if (status.ok() && access.Authenticate(absl::StrCat("Bearer ", words[1])).ok() &&
          !access.tokens_.empty()) {
        status = absl::InvalidArgumentError("repeats an earlier token");
      }
      if (!status.ok()) {
        return absl::InvalidArgumentError(
            absl::StrCat("line ", number, " of the tokens ", status.message()));
      }
      access.tokens_.push_back({DigestOf(words[1]), *scope});
    }
  }
  if (!options.tokens.empty() && access.tokens_.empty()) {
    return absl::InvalidArgumentError("tokens were asked for, but none is given");
  }
  SUREFOOT_TRY(CheckExposure(options, !access.tokens_.empty()));
  return access;
}

absl::StatusOr<Scope> Access::Authenticate(absl::string_view authorization) const {
  if (tokens_.empty()) return Scope::kAdmin;
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return Error(v1::ERROR_REASON_UNAUTHENTICATED,
                 "this server needs a token: send the header `authorization: Bearer TOKEN`");
  }
  const Digest digest = DigestOf(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
  for (const Token& token : tokens_) {
    if (CRYPTO_memcmp(token.digest.data(), digest.data(), digest.size()) == 0) return token.scope;
  }
  return Error(v1::ERROR_REASON_UNAUTHENTICATED, "this server does not know the token");
}

// Comparing digests tells a caller with a stopwatch nothing about the tokens, not even their
// length.
Access::Digest Access::DigestOf(absl::string_view token) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

bool IsLocal(absl::string_view address) {
  if (absl::StartsWith(address, "unix:")) return true;
  const std::string host(address.substr(0, address.rfind(':')));
  in_addr ip{};
  if (inet_pton(AF_INET, host.c_str(), &ip) == 1) return ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET;
  return host == "localhost" || host == "[::1]";
}

std::string TraceIdOf(absl::string_view traceparent) {
  if (traceparent.empty()) return "";
  const std::vector<absl::string_view> parts = absl::StrSplit(traceparent, '-');
  const bool valid = parts.size() >= 4 && parts[0].size() == 2 && parts[1].size() == 32 &&
                     parts[1].find_first_not_of("0123456789abcdef") == absl::string_view::npos &&
                     parts[1].find_first_not_of('0') != absl::string_view::npos;
  return valid ? std::string(parts[1]) : "";
}

}  // namespace surefoot::server
