#include "tests/bench/service/heavy/client.h"

#include <chrono>

#include "absl/strings/str_cat.h"

namespace surefoot::bench {

std::unique_ptr<grpc::ClientContext> Client::NewContext() {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(3));
  return context;
}

void Client::Check(const grpc::Status& status) {
  if (!status.ok()) Fail(status.error_message());
}

grpc::Status Client::TryPutRole(const std::string& yaml) {
  v1::PutRoleRequest request;
  request.mutable_source()->set_text(yaml);
  return Try(roles, &v1::RoleService::Stub::PutRole, request);
}

v1::ValidateRoleResponse Client::Validate(const std::string& yaml) {
  v1::ValidateRoleRequest request;
  request.mutable_source()->set_text(yaml);
  return Call(roles, &v1::RoleService::Stub::ValidateRole, request);
}

void Client::Create(const std::string& role, const std::string& name,
                    const std::vector<std::string>& objects) {
  v1::CreateInstanceRequest request;
  request.set_role(role);
  request.set_name(name);
  for (const std::string& object : objects) (*request.mutable_objects())["thing"].add_names(object);
  Call(instances, &v1::InstanceService::Stub::CreateInstance, request);
}

grpc::Status Client::TryAdd(const std::string& instance, const std::vector<std::string>& objects) {
  v1::UpdateInstanceRequest request;
  request.set_name(instance);
  (*request.mutable_objects())["thing"].mutable_names()->Add(objects.begin(), objects.end());
  return Try(instances, &v1::InstanceService::Stub::UpdateInstance, request);
}

grpc::Status Client::TrySet(const std::string& instance, const std::string& variable,
                            int64_t value) {
  v1::UpdateInstanceRequest request;
  request.set_name(instance);
  (*request.mutable_state())[variable].set_int_value(value);
  return Try(instances, &v1::InstanceService::Stub::UpdateInstance, request);
}

grpc::Status Client::TryPlan(const v1::PlanRequest& request, v1::Plan& plan) {
  const auto context = NewContext();
  const auto reader = planner.Plan(context.get(), request);
  for (v1::PlanResponse response; reader->Read(&response);) {
    if (response.has_step()) *plan.add_steps() = std::move(*response.mutable_step());
    plan.MergeFrom(response.summary());
  }
  return reader->Finish();
}

v1::Plan Client::PlanFor(const std::string& instance) {
  v1::PlanRequest request;
  request.set_instance(instance);
  v1::Plan plan;
  Check(TryPlan(request, plan));
  return plan;
}

bool Client::Serving() {
  namespace health_v1 = grpc::health::v1;
  return Call(health, &health_v1::Health::Stub::Check, health_v1::HealthCheckRequest()).status() ==
         health_v1::HealthCheckResponse::SERVING;
}

OpenRun::OpenRun(Client& client, const v1::Start& start)
    : stream_(client.planner.Think(context_.get())) {
  v1::ThinkRequest request;
  *request.mutable_message()->mutable_start() = start;
  stream_->Write(request);
}

bool OpenRun::AwaitBody() {
  while (stream_->Read(&response_)) {
    const v1::ServiceMessage& message = response_.message();
    if (message.has_started()) id_ = message.started().run_id();
    if (message.has_run_action() || message.has_result()) return message.has_run_action();
    if (!message.has_measure()) continue;
    v1::ThinkRequest request;
    request.mutable_message()->mutable_measurement();
    stream_->Write(request);
  }
  Fail("a run ended with no result: " + stream_->Finish().error_message());
}

grpc::Status OpenRun::AwaitRefusal() {
  while (stream_->Read(&response_)) {
    if (response_.message().has_plan()) Fail("the run was not refused");
  }
  return stream_->Finish();
}

void OpenRun::FinishBody(const std::string& output,
                         const google::protobuf::Map<std::string, v1::Value>& more) {
  const v1::RunAction& body = response_.message().run_action();
  v1::ThinkRequest request;
  v1::ActionResult& result = *request.mutable_message()->mutable_action_result();
  result.set_step(body.step());
  result.set_outcome(v1::OUTCOME_SUCCEEDED);
  *result.mutable_state() = body.predicted();
  result.mutable_state()->insert(more.begin(), more.end());
  result.set_output(output);
  stream_->Write(request);
}

const v1::RunResult& OpenRun::AwaitResult(const std::string& output) {
  while (AwaitBody()) FinishBody(output);
  return response_.message().result();
}

v1::Start StartOf(const std::string& instance) {
  v1::Start start;
  start.set_instance(instance);
  return start;
}

}  // namespace surefoot::bench
