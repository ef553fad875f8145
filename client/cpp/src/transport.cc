#include "client/cpp/src/transport.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/support.h"
#include "grpcpp/client_context.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"

namespace surefoot::client {
namespace {

void FillFromEnvironment(std::string& option, const char* variable) {
  const char* value = std::getenv(variable);
  if (option.empty() && value != nullptr) option = value;
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(
    const ConnectOptions& options) {
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    return absl::InvalidArgumentError("a TLS certificate and its key must be given together");
  }
  if (!options.tls && options.tls_ca.empty() && options.tls_cert.empty()) {
    return grpc::InsecureChannelCredentials();
  }
  grpc::SslCredentialsOptions ssl;
  for (const auto& [path, pem] : {std::pair(&options.tls_ca, &ssl.pem_root_certs),
                                  std::pair(&options.tls_cert, &ssl.pem_cert_chain),
                                  std::pair(&options.tls_key, &ssl.pem_private_key)}) {
    if (path->empty()) continue;
    absl::StatusOr<std::string> text = ReadFile(*path);
    if (!text.ok()) return text.status();
    // An empty authority would silently mean the system's.
    if (text->empty()) return absl::InvalidArgumentError(*path + " is empty");
    *pem = *std::move(text);
  }
  return grpc::SslCredentials(ssl);
}

bool IsLoopback(const std::string& address) {
  const std::string lower = absl::AsciiStrToLower(address);
  absl::string_view host = lower;
  for (const char* scheme : {"dns:", "ipv4:", "ipv6:", "///"}) absl::ConsumePrefix(&host, scheme);
  if (host == "::1" || absl::StartsWith(host, "[::1]") || absl::StartsWith(host, "[::]"))
    return true;
  host = host.substr(0, host.find(':'));
  const bool numeric = host.find_first_not_of("0123456789.") == absl::string_view::npos;
  return absl::StripSuffix(host, ".") == "localhost" || host == "0.0.0.0" ||
         (numeric && absl::StartsWith(host, "127."));
}

grpc::ChannelArguments ChannelSettings(const std::string& address) {
  grpc::ChannelArguments settings;
  // A proxy's loopback is not ours.
  if (IsLoopback(address)) settings.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  settings.SetMaxReceiveMessageSize(-1);
  settings.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  settings.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  settings.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  settings.SetInt("grpc.http2.ping_timeout_ms", 20'000);  // Later versions go by this one instead.
  settings.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  settings.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  settings.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2'000);
  settings.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return settings;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Transport>> Transport::Create(ConnectOptions options) {
  if (options.use_environment) {
    FillFromEnvironment(options.address, "SUREFOOT_SERVER");
    FillFromEnvironment(options.token, "SUREFOOT_TOKEN");
    for (const auto& [path, variable] : {std::pair(&options.tls_ca, "SUREFOOT_TLS_CA"),
                                         std::pair(&options.tls_cert, "SUREFOOT_CLIENT_CERT"),
                                         std::pair(&options.tls_key, "SUREFOOT_CLIENT_KEY")}) {
      FillFromEnvironment(*path, variable);
      // As from an empty Secret. It must not quietly turn TLS off.
      if (path->empty() && std::getenv(variable) != nullptr) {
        return absl::InvalidArgumentError(absl::StrCat(variable, " is set and empty"));
      }
    }
  }
  if (options.address.empty()) options.address = "127.0.0.1:50051";
  absl::StripAsciiWhitespace(&options.token);
  if (!std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("a token must be printable ASCII, with no spaces");
  }
  const auto credentials = Credentials(options);
  if (!credentials.ok()) return credentials.status();
  return std::make_shared<Transport>(std::move(options), *credentials);
}

Transport::Transport(ConnectOptions options, std::shared_ptr<grpc::ChannelCredentials> credentials)
    : options_(std::move(options)), credentials_(std::move(credentials)) {}

std::shared_ptr<grpc::Channel> Transport::Connection() {
  const std::lock_guard lock(mutex_);
  if (!connection_) {
    connection_ = grpc::CreateCustomChannel(address(), credentials_, ChannelSettings(address()));
  }
  return connection_;
}

void Transport::Retire(const std::shared_ptr<grpc::Channel>& connection) {
  const std::lock_guard lock(mutex_);
  if (connection_ == connection) connection_.reset();
}

void Transport::Authorize(grpc::ClientContext& context) const {
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
}

absl::Status Transport::StatusOf(const grpc::Status& status) const {
  absl::Status error = FromGrpc(status);
  if (!IsOutage(error) || ErrorInfoOf(error)) return error;
  return {error.code(), absl::StrCat("no answer from ", address(), ": ", error.message())};
}

}  // namespace surefoot::client
