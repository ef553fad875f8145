#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "client/cli/remote/commands.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/stop_on_interrupt.h"
#include "client/cli/terminal/words.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "planner/base/error.h"
#include "planner/semantics/messages.h"
#include "surefoot/v1/instance_service.grpc.pb.h"

namespace surefoot::cli {
namespace {

void PrintChange(const v1::WatchInstanceResponse& change, bool json) {
  if (json) return Out().JsonLine(change);
  const std::string time = TimeText(absl::Now());
  const auto print = [&](const std::string& text) {
    Out().Line({{time, Style::kDim}, "  ", text});
  };
  const v1::ObjectChanges& objects = change.objects();
  if (!objects.removed().empty()) print("removed " + absl::StrJoin(objects.removed(), ", "));
  for (const auto& [type, names] : FromMessage(objects.added())) {
    print(absl::StrCat(objects.complete() ? "" : "added ", type, ": ", absl::StrJoin(names, ", ")));
  }
  for (const std::string& assignment : AssignmentTexts(change.state())) print(assignment);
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
