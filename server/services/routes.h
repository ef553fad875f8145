#pragma once

#include <functional>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "server/services/rpc.h"

namespace surefoot::server {

struct Backend;
class Health;

struct Route {
  // Refuses a caller without the scope, and hands on the rest. For any thread; it does not wait.
  void Serve(const RpcPtr& rpc) const;

  const google::protobuf::MethodDescriptor* method;
  Scope scope;  // The least that a caller needs.
  std::function<void(RpcPtr)> handle;
};

// Every method that the server has, apart from reflection.
std::vector<Route> MakeRoutes(Backend& backend, Health& health);

}  // namespace surefoot::server
