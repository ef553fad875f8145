surefoot_test(grounding_test
  SOURCES grounding_test.cc random_roles_test.cc
  PRIVATE surefoot_formats surefoot_compile)
