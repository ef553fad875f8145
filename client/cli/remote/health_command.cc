#include "absl/time/clock.h"
#include "client/cli/remote/advice.h"
#include "client/cli/remote/commands.h"
#include "client/cli/remote/results.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"

namespace surefoot::cli {

// Every way of not serving exits with 1, which is what a container's health check expects.
Outcome CheckHealth(const Invocation& invocation, const Client& client) {
  namespace health = grpc::health::v1;
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + invocation.server.timeout));
  health::HealthCheckResponse response;
  const absl::Status status =
      client.StatusOf(health::Health::NewStub(client.channel())->Check(&context, {}, &response));
  if (!status.ok()) {
    PrintError(WithAdvice(status).message());
    return Exit::kUnmet;
  }
  Confirm(invocation, response, health::HealthCheckResponse::ServingStatus_Name(response.status()));
  return response.status() == health::HealthCheckResponse::SERVING ? Exit::kFine : Exit::kUnmet;
}

}  // namespace surefoot::cli
