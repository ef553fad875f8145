#include "absl/time/clock.h"
#include "client/cli/remote/commands.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/stop_on_interrupt.h"
#include "client/cli/terminal/words.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "planner/base/error.h"
#include "surefoot/v1/instance_service.grpc.pb.h"

namespace surefoot::cli {
namespace {

void PrintChange(const v1::WatchInstanceResponse& change, bool json) {
  if (json) return Out().JsonLine(change);
  const std::string time = TimeText(absl::Now());
  for (const std::string& assignment : AssignmentTexts(change.state())) {
    Out().Line({{time, Style::kDim}, "  ", assignment});
  }
  Out().Flush();
}

}  // namespace

Outcome WatchInstance(const Invocation& invocation, const Client& client) {
  v1::WatchInstanceRequest request;
  request.set_name(invocation.name);
  grpc::ClientContext context;
  client.Authorize(context);
  // Ending in good order shuts a private server down.
  const StopOnInterrupt stop;
  const std::stop_callback on_stop(stop.token(), [&] { context.TryCancel(); });
  const auto stub = v1::InstanceService::NewStub(client.channel());
  const auto stream = stub->WatchInstance(&context, request);
  for (v1::WatchInstanceResponse change; stream->Read(&change);) {
    PrintChange(change, invocation.json);
    if (Out().failed()) context.TryCancel();
  }
  const absl::Status ending = client.StatusOf(stream->Finish());
  if (Interrupted()) return Exit::kInterrupted;
  if (!Out().failed()) SUREFOOT_TRY(ending);
  return Exit::kFine;
}

}  // namespace surefoot::cli
