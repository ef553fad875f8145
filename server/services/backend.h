// The server without its transport.
//
// The main loop owns all that is in memory about instances and runs, so none of that needs a lock.
// It never waits: transport threads post requests to it, the store's loops do its SQL, and workers
// search and do whatever else would take long.

#pragma once

#include <string>

#include "server/catalog/searches.h"
#include "server/instances/context.h"
#include "server/instances/instances.h"
#include "server/instances/role_change.h"
#include "server/runs/dispatcher.h"
#include "server/runs/open_runs.h"
#include "server/services/work_stream.h"

namespace surefoot::server {

struct Backend {
  // The arguments must outlive it, and the loops must have stopped before it is destroyed.
  Backend(const Options& options, Runtime& runtime, EventLoop& loop, Store& store, Metrics& metrics)
      : options(options), runtime(runtime), loop(loop), store(store), metrics(metrics) {}

  // Sends the agents elsewhere, and ends every run. Then calls `done`. For the loop.
  void Drain(absl::AnyInvocable<void()> done) {
    work.Retire(ShuttingDown());
    runs.Drain(std::move(done));
  }

  const Options& options;
  Runtime& runtime;
  EventLoop& loop;
  Store& store;
  Metrics& metrics;

  Ids ids{runtime};
  const std::string self = ids.NewText();
  Observer observer{metrics};
  Catalog catalog{options.cache_size};

  const ServerContext context{options, self,     runtime, loop,    offload,
                              ids,     observer, store,   catalog, roles};
  RoleLoader roles{context};
  Instances instances{context};
  RoleChanges role_changes{context, instances};

  const RunContext run_context{context, instances, role_changes, searches};
  OpenRuns runs{run_context, metrics};
  Dispatcher dispatcher{run_context, runs, metrics};
  WorkStreams work{*this};

  // Last, so that their threads stop before what those use is gone.
  Offload offload{runtime, loop};
  Searches searches{options, runtime, catalog, metrics};
};

}  // namespace surefoot::server
