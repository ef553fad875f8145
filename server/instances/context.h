#pragma once

#include <string>

#include "server/base/event_loop.h"
#include "server/base/ids.h"
#include "server/base/offload.h"
#include "server/base/runtime.h"
#include "server/catalog/catalog.h"
#include "server/options.h"
#include "server/store/store.h"
#include "server/telemetry/observer.h"

namespace surefoot::server {

class RoleLoader;

// The parts of one server that work on instances and runs draws on. They outlive that work.
struct ServerContext {
  const Options& options;
  const std::string& self;  // Names this server as the owner of runs.
  Runtime& runtime;
  EventLoop& loop;
  Offload& offload;
  Ids& ids;
  Observer& observer;
  Store& store;
  Catalog& catalog;
  RoleLoader& roles;
};

}  // namespace surefoot::server
