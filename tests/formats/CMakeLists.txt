surefoot_test(formats_test
  SOURCES
    goal_keys_test.cc pddl_costs_test.cc pddl_test.cc role_file_test.cc waiting_keys_test.cc yaml_test.cc
  PRIVATE surefoot_formats)
