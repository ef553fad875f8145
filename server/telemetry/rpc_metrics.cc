#include "server/telemetry/rpc_metrics.h"

#include <array>

namespace surefoot::server {
namespace {

// By status code, as Go spells them.
constexpr std::array kCodeLabels = {
    "OK",       "Canceled",       "Unknown",          "InvalidArgument",   "DeadlineExceeded",
    "NotFound", "AlreadyExists",  "PermissionDenied", "ResourceExhausted", "FailedPrecondition",
    "Aborted",  "OutOfRange",     "Unimplemented",    "Internal",          "Unavailable",
    "DataLoss", "Unauthenticated"};

prometheus::Labels MethodLabels(const google::protobuf::MethodDescriptor& method) {
  const char* type = method.server_streaming() ? "server_stream" : "unary";
  return {{"grpc_type", method.client_streaming() ? "bidi_stream" : type},
          {"grpc_service", std::string(method.service()->full_name())},
          {"grpc_method", std::string(method.name())}};
}

auto& RpcCounters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

}  // namespace

RpcMetrics::RpcMetrics(prometheus::Registry& registry,
                       const google::protobuf::MethodDescriptor& method)
    : labels_(MethodLabels(method)),
      started_(RpcCounters(registry, "grpc_server_started_total", "RPCs started.").Add(labels_)),
      received_(RpcCounters(registry, "grpc_server_msg_received_total", "Messages received.")
                    .Add(labels_)),
      sent_(RpcCounters(registry, "grpc_server_msg_sent_total", "Messages sent.").Add(labels_)),
      handled_(RpcCounters(registry, "grpc_server_handled_total", "RPCs ended, by status code.")),
      handling_time_(prometheus::BuildHistogram()
                         .Name("grpc_server_handling_seconds")
                         .Help("Time from the start of an RPC to its end.")
                         .Register(registry)
                         .Add(labels_, prometheus::Histogram::BucketBoundaries{
                                           0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01,
                                           0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60, 600})) {
  Handled(absl::StatusCode::kOk);  // So that the series exists before the first call.
}

void RpcMetrics::CountEnd(absl::StatusCode code, absl::Duration time) {
  Handled(code).Increment();
  handling_time_.Observe(absl::ToDoubleSeconds(time));
}

prometheus::Counter& RpcMetrics::Handled(absl::StatusCode code) {
  return handled_.Get(code, [&] {
    prometheus::Labels labels = labels_;
    labels["grpc_code"] = kCodeLabels[static_cast<size_t>(code)];
    return labels;
  });
}

}  // namespace surefoot::server
