surefoot_test(runs_test
  SOURCES alarms_test.cc goals_test.cc history_test.cc keys_test.cc machine_rig.cc random_run.cc
          run_property_test.cc scripted_run.cc unruly_world.cc waiting_test.cc
  PRIVATE surefoot_runs surefoot_formats)
