find_package(Threads REQUIRED)

surefoot_library(surefoot_server_base
  SOURCES event_loop.cc ids.cc runtime.cc wake_batch.cc worker_pool.cc
  PUBLIC absl::any_invocable absl::inlined_vector absl::random_random absl::time Threads::Threads)
