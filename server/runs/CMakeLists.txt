surefoot_library(surefoot_live_runs
  SOURCES live_run.cc live_run_start.cc open_runs.cc
  PUBLIC surefoot_instances surefoot_services)
