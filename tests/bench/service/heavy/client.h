#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>
#include <vector>

#include "grpc/health/v1/health.grpc.pb.h"
#include "surefoot/v1/instance_service.grpc.pb.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "surefoot/v1/role_service.grpc.pb.h"
#include "surefoot/v1/run_service.grpc.pb.h"
#include "tests/bench/service/load.h"

namespace surefoot::bench {

// Blocking calls on one connection. Those that return no status throw on an error.
class Client {
 public:
  explicit Client(const Channel& channel)
      : roles(channel), instances(channel), planner(channel), runs(channel), health(channel) {}

  template <typename Stub, typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  template <typename Stub, typename Request, typename Response>
  static grpc::Status Try(Stub& stub, Method<Stub, Request, Response> method,
                          const Request& request, Response* response = nullptr) {
    Response unread;
    return (stub.*method)(NewContext().get(), request, response ? response : &unread);
  }
  template <typename Stub, typename Request, typename Response>
  static Response Call(Stub& stub, Method<Stub, Request, Response> method, const Request& request) {
    Response response;
    Check(Try(stub, method, request, &response));
    return response;
  }
  static std::unique_ptr<grpc::ClientContext> NewContext();
  static void Check(const grpc::Status& status);

  grpc::Status TryPutRole(const std::string& yaml);
  void PutRole(const std::string& yaml) { Check(TryPutRole(yaml)); }
  v1::ValidateRoleResponse Validate(const std::string& yaml);
  // `objects` are of the type `thing`.
  void Create(const std::string& role, const std::string& name,
              const std::vector<std::string>& objects = {});
  grpc::Status TryAdd(const std::string& instance, const std::vector<std::string>& objects);
  grpc::Status TrySet(const std::string& instance, const std::string& variable, int64_t value);
  // With its steps.
  grpc::Status TryPlan(const v1::PlanRequest& request, v1::Plan& plan);
  v1::Plan PlanFor(const std::string& instance);
  bool Serving();

  v1::RoleService::Stub roles;
  v1::InstanceService::Stub instances;
  v1::PlannerService::Stub planner;
  v1::RunService::Stub runs;
  grpc::health::v1::Health::Stub health;
};

// An agent whose bodies do as predicted.
class OpenRun {
 public:
  OpenRun(Client& client, const v1::Start& start);
  ~OpenRun() { context_->TryCancel(); }

  // Answers measurements until a body is asked for. False once the result has come instead.
  bool AwaitBody();
  // For a run that should not get as far as a body.
  grpc::Status AwaitRefusal();
  void FinishBody(const std::string& output = "",
                  const google::protobuf::Map<std::string, v1::Value>& more = {});
  // Runs all the bodies that are left.
  const v1::RunResult& AwaitResult(const std::string& output = "");
  const std::string& id() const { return id_; }

 private:
  std::unique_ptr<grpc::ClientContext> context_ = Client::NewContext();
  std::unique_ptr<grpc::ClientReaderWriter<v1::ThinkRequest, v1::ThinkResponse>> stream_;
  v1::ThinkResponse response_;
  std::string id_;
};

v1::Start StartOf(const std::string& instance);

}  // namespace surefoot::bench
