surefoot_test(roles_test
  SOURCES check_role_test.cc derived_test.cc objects_test.cc state_test.cc steps_test.cc world_test.cc
  PRIVATE surefoot_formats)
