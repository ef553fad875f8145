surefoot_library(surefoot_runs
  SOURCES doubts.cc drift.cc error.cc history.cc itinerary.cc misses.cc run.cc run_ending.cc
          run_steps.cc start.cc
  PUBLIC surefoot_explanations surefoot_roles surefoot_proto absl::statusor absl::strings absl::time
         absl::flat_hash_set
  PRIVATE absl::cord)
