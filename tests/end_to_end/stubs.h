// A client on nothing but the generated stubs, with requests in text format.

#pragma once

#include <grpcpp/grpcpp.h>

#include <map>
#include <memory>
#include <string>

#include "google/protobuf/text_format.h"
#include "grpc/health/v1/health.pb.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/planner_service.grpc.pb.h"
#include "tests/support/surefootd.h"

namespace surefoot::testing {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) std::abort();
  return message;
}

struct Answer {
  grpc::Status status;
  std::string reason;  // `OK`, the `surefoot-reason` trailer, or else the status message.
  std::string bytes;   // The last response.
};

// An open Think.
class Thinking {
 public:
  Thinking(std::unique_ptr<grpc::ClientContext> context, v1::PlannerService::Stub& stub);

  void Write(const std::string& agent_message);
  // Reads up to the next message that needs an answer or is the result. Empty at the end.
  v1::ServiceMessage ReadRequest();
  // Reads to the end, and returns the reason.
  std::string Finish();

 private:
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ThinkRequest, v1::ThinkResponse>> stream_;
};

class Stubs {
 public:
  explicit Stubs(const std::string& address,
                 const std::shared_ptr<grpc::ChannelCredentials>& credentials =
                     grpc::InsecureChannelCredentials());

  // `method` is a full name, such as `surefoot.v1.RoleService.GetRole`.
  Answer CallWithBytes(const std::string& method, const std::string& request);
  // `method` is of surefoot.v1, such as `RoleService.GetRole`.
  Answer Call(const std::string& method, const std::string& request);
  Thinking Think(const std::string& first_message);

  // Puts the role, and creates its instance `a`. Returns the reason.
  std::string Prepare(const std::string& name, const std::string& yaml);
  v1::Instance Get();
  grpc::health::v1::HealthCheckResponse::ServingStatus Health();

  std::unique_ptr<grpc::ClientContext> NewContext() const;
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  std::map<std::string, std::string> headers;

 private:
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::PlannerService::Stub> planner_;
};

}  // namespace surefoot::testing
