#pragma once

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "google/protobuf/descriptor.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "server/telemetry/counters.h"

namespace surefoot::server {

// One method's grpc_server_* series, named and labelled as dashboards for gRPC servers expect.
// Thread-safe.
class RpcMetrics {
 public:
  RpcMetrics(prometheus::Registry& registry, const google::protobuf::MethodDescriptor& method);

  void CountStart() { started_.Increment(); }
  void CountReceived() { received_.Increment(); }
  void CountSent() { sent_.Increment(); }
  void CountEnd(absl::StatusCode code, absl::Duration time);

 private:
  prometheus::Counter& Handled(absl::StatusCode code);

  prometheus::Labels labels_;
  prometheus::Counter& started_;
  prometheus::Counter& received_;
  prometheus::Counter& sent_;
  Counters<absl::StatusCode> handled_;
  prometheus::Histogram& handling_time_;
};

}  // namespace surefoot::server
