find_package(Threads REQUIRED)

surefoot_library(surefoot_driver
  SOURCES event_loop.cc ids.cc instance.cc instances.cc janitor.cc live_run.cc
          live_run_start.cc open_runs.cc requests.cc role_catalog.cc searches.cc
          wake_batch.cc worker_pool.cc
  PUBLIC surefoot_store surefoot_telemetry absl::any_invocable absl::random_random
         Threads::Threads)
