#include "surefoot/client.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"
#include "client/cpp/src/transport.h"
#include "client/cpp/src/work.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "surefoot/v1/planner_service.grpc.pb.h"

namespace surefoot::client {
namespace {

using google::protobuf::Message;

// Every RPC has a request type of its own, declared in its service's file.
const google::protobuf::MethodDescriptor* MethodFor(const Message& request) {
  const google::protobuf::FileDescriptor& file = *request.GetDescriptor()->file();
  for (int i = 0; file.service_count() > 0 && i < file.service(0)->method_count(); ++i) {
    const google::protobuf::MethodDescriptor* method = file.service(0)->method(i);
    if (method->input_type() == request.GetDescriptor()) return method;
  }
  return nullptr;
}

// After an outage, later calls get a new connection.
absl::Status Conclude(Transport& transport, const std::shared_ptr<grpc::Channel>& connection,
                      const grpc::Status& ending, const std::stop_token& stop) {
  // As for a call that crosses a GOAWAY.
  const bool dropped = ending.error_code() == grpc::StatusCode::CANCELLED && !stop.stop_requested();
  absl::Status status = transport.StatusOf(
      dropped ? grpc::Status(grpc::StatusCode::UNAVAILABLE, "it dropped the call") : ending);
  if (IsOutage(status)) transport.Retire(connection);
  return status;
}

absl::Status CallOnce(Transport& transport, const std::string& path, const Message& request,
                      Message& response, absl::Duration timeout, const std::stop_token& stop) {
  const std::shared_ptr<grpc::Channel> connection = transport.Connection();
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  transport.Authorize(context);
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  const std::stop_callback on_stop(stop, [&] { context.TryCancel(); });
  const auto call = grpc::TemplatedGenericStub<Message, Message>(connection)
                        .PrepareUnaryCall(&context, path, request, &queue);
  grpc::Status ending;
  call->StartCall();
  call->Finish(&response, &ending, nullptr);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return Conclude(transport, connection, ending, stop);
}

}  // namespace

absl::StatusOr<Client> Client::Connect(ConnectOptions options) {
  absl::StatusOr<std::shared_ptr<Transport>> transport = Transport::Create(std::move(options));
  SUREFOOT_CLIENT_TRY(transport.status());
  Client client;
  client.transport_ = *std::move(transport);
  client.work_ = std::make_shared<Work>(client.transport_);
  return client;
}

absl::Status Client::Call(const Message& request, Message& response,
                          const std::stop_token& stop) const {
  const google::protobuf::MethodDescriptor* method = MethodFor(request);
  if (!method || method->server_streaming() || method->output_type() != response.GetDescriptor()) {
    return absl::InvalidArgumentError(absl::StrCat("no unary call takes a ", request.GetTypeName(),
                                                   " and gives a ", response.GetTypeName()));
  }
  const std::string path = absl::StrCat("/", method->service()->full_name(), "/", method->name());
  const absl::Duration timeout = transport_->timeout();
  std::optional<absl::Duration> deadline;
  for (Backoff pauses;; Sleep(pauses.Next(), stop)) {
    const absl::Duration began = Uptime();
    absl::Status status =
        CallOnce(*transport_, path, request, response, timeout + extra_time_, stop);
    const v1::ErrorReason reason = ReasonOf(status);
    const bool again = patient_ ? IsOutage(status) || reason == v1::ERROR_REASON_OVERLOADED
                                : reason == v1::ERROR_REASON_SHUTTING_DOWN;
    if (!deadline) deadline = std::min(began + extra_time_, Uptime()) + timeout;
    if (!again || Uptime() >= *deadline) return status;
  }
}

absl::StatusOr<v1::Plan> Client::Plan(const v1::PlanRequest& request,
                                      const std::stop_token& stop) const {
  const std::shared_ptr<grpc::Channel> connection = channel();
  grpc::ClientContext context;
  Authorize(context);
  const std::stop_callback on_stop(stop, [&] { context.TryCancel(); });
  const auto stub = v1::PlannerService::NewStub(connection);
  const auto reader = stub->Plan(&context, request);
  v1::Plan plan;
  for (v1::PlanResponse response; reader->Read(&response);) {
    if (response.has_step()) plan.add_steps()->Swap(response.mutable_step());
    if (response.has_summary()) plan.MergeFrom(response.summary());
  }
  SUREFOOT_CLIENT_TRY(Conclude(*transport_, connection, reader->Finish(), stop));
  return plan;
}

Client Client::Patient() const {
  Client copy = *this;
  copy.patient_ = true;
  return copy;
}

void Client::Close() const { transport_->closing().request_stop(); }

std::shared_ptr<grpc::Channel> Client::channel() const { return transport_->Connection(); }

void Client::Authorize(grpc::ClientContext& context) const { transport_->Authorize(context); }

absl::Status Client::StatusOf(const grpc::Status& status) const {
  return transport_->StatusOf(status);
}

}  // namespace surefoot::client
