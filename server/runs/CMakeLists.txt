surefoot_library(surefoot_live_runs
  SOURCES cancellation.cc live_run.cc live_run_start.cc open_runs.cc run_operation.cc
          run_state.cc
          dispatcher.cc due_queue.cc maintain_pacer.cc offer.cc
  PUBLIC surefoot_instances)
