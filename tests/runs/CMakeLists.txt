surefoot_test(runs_test
  SOURCES history_test.cc random_run.cc run_property_test.cc
  PRIVATE surefoot_runs)
