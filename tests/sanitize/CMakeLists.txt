surefoot_program(planted_bugs SOURCES planted_bugs.cc PRIVATE surefoot_instances)
set_target_properties(planted_bugs PROPERTIES
  EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
