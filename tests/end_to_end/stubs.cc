#include "tests/end_to_end/stubs.h"

#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace surefoot::testing {
namespace {

std::string ReasonOf(const grpc::Status& status, const grpc::ClientContext& context) {
  if (status.ok()) return "OK";
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto reason = trailers.find("surefoot-reason");
  return reason == trailers.end() ? status.error_message()
                                  : std::string(reason->second.data(), reason->second.size());
}

}  // namespace

Thinking::Thinking(std::unique_ptr<grpc::ClientContext> context, v1::PlannerService::Stub& stub)
    : context_(std::move(context)), stream_(stub.Think(context_.get())) {}

void Thinking::Write(const std::string& agent_message) {
  stream_->Write(FromText<v1::ThinkRequest>("message { " + agent_message + " }"));
}

v1::ServiceMessage Thinking::ReadRequest() {
  for (v1::ThinkResponse response; stream_->Read(&response);) {
    const v1::ServiceMessage& message = response.message();
    if (message.has_measure() || message.has_run_action() || message.has_result()) return message;
  }
  return {};
}

std::string Thinking::Finish() {
  for (v1::ThinkResponse response; stream_->Read(&response);) continue;
  return ReasonOf(stream_->Finish(), *context_);
}

Stubs::Stubs(const std::string& address,
             const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // A connection of its own.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Keeps the window small, so that what a test does not read stays with the server.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  channel_ = grpc::CreateCustomChannel(address, credentials, arguments);
  planner_ = v1::PlannerService::NewStub(channel_);
}

std::unique_ptr<grpc::ClientContext> Stubs::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(2));
  for (const auto& [name, value] : headers) context->AddMetadata(name, value);
  return context;
}

Answer Stubs::CallWithBytes(const std::string& method, const std::string& request) {
  std::string path = "/" + method;
  path[path.rfind('.')] = '/';
  const auto context = NewContext();
  grpc::CompletionQueue queue;
  const auto completed = [&] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  const auto call = grpc::GenericStub(channel_).PrepareCall(context.get(), path, &queue);
  call->StartCall(this);
  if (completed()) {
    const grpc::Slice slice(request);
    call->WriteLast(grpc::ByteBuffer(&slice, 1), {}, this);
    completed();
  }
  Answer answer;
  for (grpc::ByteBuffer response; call->Read(&response, this), completed();) {
    grpc::Slice whole;
    response.DumpToSingleSlice(&whole);
    answer.bytes.assign(whole.begin(), whole.end());
  }
  call->Finish(&answer.status, this);
  completed();
  answer.reason = ReasonOf(answer.status, *context);
  return answer;
}

Answer Stubs::Call(const std::string& method, const std::string& request) {
  const std::string name = "surefoot.v1." + method;
  const auto* type =
      google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(name)->input_type();
  const std::unique_ptr<google::protobuf::Message> message(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
  if (!google::protobuf::TextFormat::ParseFromString(request, message.get())) std::abort();
  return CallWithBytes(name, message->SerializeAsString());
}

Thinking Stubs::Think(const std::string& first_message) {
  Thinking thinking(NewContext(), *planner_);
  thinking.Write(first_message);
  return thinking;
}

std::string Stubs::Prepare(const std::string& name, const std::string& yaml) {
  const Answer put =
      Call("RoleService.PutRole", absl::StrCat("source { text: '", absl::CEscape(yaml), "' }"));
  if (!put.status.ok()) return put.reason;
  return Call("InstanceService.CreateInstance", "name: 'a' role: '" + name + "'").reason;
}

v1::Instance Stubs::Get() {
  v1::GetInstanceResponse response;
  response.ParseFromString(Call("InstanceService.GetInstance", "name: 'a'").bytes);
  return response.instance();
}

grpc::health::v1::HealthCheckResponse::ServingStatus Stubs::Health() {
  grpc::health::v1::HealthCheckResponse response;
  response.ParseFromString(CallWithBytes("grpc.health.v1.Health.Check", "").bytes);
  return response.status();
}

}  // namespace surefoot::testing
