// The server without its transport.
//
// The loop owns the store and everything in memory that mirrors it, so none of that needs a lock.
// Transport threads post requests to the loop, and workers search.

#pragma once

#include "server/base/event_loop.h"
#include "server/base/ids.h"
#include "server/catalog/role_catalog.h"
#include "server/catalog/searches.h"
#include "server/instances/instances.h"
#include "server/options.h"
#include "server/runs/open_runs.h"
#include "server/store/database.h"
#include "server/telemetry/metrics.h"

namespace surefoot::server {

struct Backend {
  // The arguments must outlive the backend.
  Backend(const Options& options, Database& database, EventLoop& loop, Metrics& metrics)
      : options(options),
        database(database),
        loop(loop),
        metrics(metrics),
        catalog(options.cache_size),
        roles(database, catalog),
        instances(database, loop, roles, metrics, ids.NewText(), options.cache_size),
        runs(*this),
        searches(options, runtime, catalog, metrics) {}

  const Options& options;
  Database& database;
  EventLoop& loop;
  Metrics& metrics;

  Ids ids;
  SystemRuntime runtime;
  Catalog catalog;
  RoleCatalog roles;
  Instances instances;
  OpenRuns runs;
  Searches searches;  // Last, so that its threads stop before what they use is gone.
};

}  // namespace surefoot::server
