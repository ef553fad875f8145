surefoot_library(surefoot_runs
  SOURCES
    doubts.cc drift.cc history.cc itinerary.cc memory.cc misses.cc run.cc run_ending.cc run_steps.cc
    standing.cc
    start.cc
  PUBLIC surefoot_analysis)
