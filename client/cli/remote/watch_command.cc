#include "absl/time/clock.h"
#include "client/cli/remote/commands.h"
#include "client/cli/terminal/words.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "surefoot/v1/instance_service.grpc.pb.h"

namespace surefoot::cli {

Outcome WatchInstance(const Invocation& invocation, const Client& client) {
  v1::WatchInstanceRequest request;
  request.set_name(invocation.name);
  grpc::ClientContext context;
  client.Authorize(context);
  const auto stub = v1::InstanceService::NewStub(client.channel());
  const auto stream = stub->WatchInstance(&context, request);
  for (v1::WatchInstanceResponse change; stream->Read(&change);) {
    if (invocation.json) {
      Out().JsonLine(change);
      continue;
    }
    const std::string time = TimeText(absl::Now());
    for (const std::string& assignment : AssignmentTexts(change.state())) {
      Out().Line({{time, Style::kDim}, "  ", assignment});
    }
    Out().Flush();
  }
  SUREFOOT_TRY(client.StatusOf(stream->Finish()));
  return Exit::kFine;
}

}  // namespace surefoot::cli
