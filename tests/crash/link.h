#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "surefoot/v1/instance_service.grpc.pb.h"
#include "surefoot/v1/role_service.grpc.pb.h"
#include "surefoot/v1/run_service.grpc.pb.h"
#include "tests/crash/ledger.h"
#include "tests/crash/site.h"

namespace surefoot::crash {

// One thread's way to the replicas, on bare stubs, on behalf of one instance.
class Link {
 public:
  static constexpr absl::Duration kPatient = absl::Minutes(2);

  Link(const Site& site, int instance);

  // Sends the next calls to this replica, and gives each this long.
  void Use(int replica, absl::Duration patience = kPatient);
  int replica() const { return replica_; }

  const std::string& instance() const { return instance_; }
  Ledger& ledger() { return ledger_; }

  // These return nothing, or false, if the call fails.
  template <typename Stub, typename Request, typename Response>
  std::optional<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                            Response*),
                               const Request& request) {
    Stub stub(channel());
    const std::unique_ptr<grpc::ClientContext> context = NewContext();
    Response response;
    if (Conclude((stub.*method)(context.get(), request, &response), *context) != "OK") return {};
    return response;
  }
  std::optional<v1::Instance> Get();
  bool Update(const std::string& variable, int64_t value);

  // For streams.
  const std::shared_ptr<grpc::Channel>& channel();
  std::unique_ptr<grpc::ClientContext> NewContext() const;
  // Returns `OK`, the server's reason, or `BROKEN` if the server gave none. A reason that no crash
  // explains goes into the ledger.
  std::string Conclude(const grpc::Status& status, const grpc::ClientContext& context);

 private:
  Site site_;
  std::string instance_;
  Ledger ledger_;
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
  int replica_ = 0;
  absl::Duration patience_ = kPatient;
};

}  // namespace surefoot::crash
