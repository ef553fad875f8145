surefoot_program(example_soldier SOURCES cpp/soldier.cc PRIVATE Surefoot::client)
surefoot_program(example_door SOURCES cpp/door.cc PRIVATE Surefoot::client)
set_target_properties(example_soldier example_door PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
