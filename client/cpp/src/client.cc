#include "surefoot/client.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/support.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/security/credentials.h"
#include "surefoot/v1/planner_service.grpc.pb.h"

namespace surefoot::client {
namespace {

using google::protobuf::Message;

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

grpc::ChannelArguments ChannelSettings() {
  grpc::ChannelArguments settings;
  settings.SetMaxReceiveMessageSize(-1);
  settings.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  settings.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  settings.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  settings.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  settings.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  settings.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2'000);
  settings.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return settings;
}

// Every RPC has a request type of its own, declared in its service's file.
const google::protobuf::MethodDescriptor* MethodFor(const Message& request) {
  const google::protobuf::FileDescriptor& file = *request.GetDescriptor()->file();
  for (int i = 0; file.service_count() > 0 && i < file.service(0)->method_count(); ++i) {
    const google::protobuf::MethodDescriptor* method = file.service(0)->method(i);
    if (method->input_type() == request.GetDescriptor()) return method;
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<Client> Client::Connect(ConnectOptions options) {
  if (options.use_environment) {
    FillFromEnvironment(options.address, "SUREFOOT_SERVER");
    FillFromEnvironment(options.token, "SUREFOOT_TOKEN");
    FillFromEnvironment(options.tls_ca, "SUREFOOT_TLS_CA");
    FillFromEnvironment(options.tls_cert, "SUREFOOT_CLIENT_CERT");
    FillFromEnvironment(options.tls_key, "SUREFOOT_CLIENT_KEY");
  }
  if (options.address.empty()) options.address = "127.0.0.1:50051";
  absl::StripAsciiWhitespace(&options.token);
  if (!std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("a token must be printable ASCII, with no spaces");
  }
  const auto credentials = Credentials(options);
  if (!credentials.ok()) return credentials.status();

  Client client;
  client.channel_ = grpc::CreateCustomChannel(options.address, *credentials, ChannelSettings());
  if (!options.token.empty()) client.authorization_ = "Bearer " + options.token;
  client.address_ = options.address;
  client.timeout_ = options.timeout;
  return client;
}

absl::Status Client::Call(const Message& request, Message& response) const {
  const google::protobuf::MethodDescriptor* method = MethodFor(request);
  if (!method || method->server_streaming() || method->output_type() != response.GetDescriptor()) {
    return absl::InvalidArgumentError(absl::StrCat("no unary call takes a ", request.GetTypeName(),
                                                   " and gives a ", response.GetTypeName()));
  }
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  Authorize(context);
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout_));
  context.set_wait_for_ready(patient_);
  const std::string path = absl::StrCat("/", method->service()->full_name(), "/", method->name());
  const auto call = grpc::TemplatedGenericStub<Message, Message>(channel_).PrepareUnaryCall(
      &context, path, request, &queue);
  grpc::Status status;
  call->StartCall();
  call->Finish(&response, &status, nullptr);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return StatusOf(status);
}

absl::StatusOr<v1::Plan> Client::Plan(const v1::PlanRequest& request,
                                      const std::stop_token& stop) const {
  grpc::ClientContext context;
  Authorize(context);
  const std::stop_callback on_stop(stop, [&] { context.TryCancel(); });
  const auto stub = v1::PlannerService::NewStub(channel_);
  const auto reader = stub->Plan(&context, request);
  v1::Plan plan;
  for (v1::PlanResponse response; reader->Read(&response);) {
    if (response.has_step()) plan.add_steps()->Swap(response.mutable_step());
    if (response.has_summary()) plan.MergeFrom(response.summary());
  }
  SUREFOOT_CLIENT_TRY(StatusOf(reader->Finish()));
  return plan;
}

Client Client::Patient() const {
  Client copy = *this;
  copy.patient_ = true;
  return copy;
}

absl::Status Client::StatusOf(const grpc::Status& status) const {
  absl::Status error = FromGrpc(status);
  const bool unanswered = absl::IsUnavailable(error) || absl::IsDeadlineExceeded(error);
  if (!unanswered || ErrorInfoOf(error)) return error;
  return {error.code(), absl::StrCat("no answer from ", address_, ": ", error.message())};
}

void Client::Authorize(grpc::ClientContext& context) const {
  if (!authorization_.empty()) context.AddMetadata("authorization", authorization_);
}

}  // namespace surefoot::client
