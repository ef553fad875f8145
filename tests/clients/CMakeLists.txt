surefoot_test(client_test SOURCES cpp/bind_test.cc PRIVATE Surefoot::client surefoot_test_support)
add_dependencies(client_test surefootd example_soldier example_door)

# Programs for `./dev test clients` and `./dev bench clients`.
surefoot_program(client_puppet SOURCES cpp/puppet.cc PRIVATE Surefoot::client absl::strings)
surefoot_program(client_bench SOURCES cpp/bench.cc PRIVATE Surefoot::client)
target_compile_options(client_puppet PRIVATE -O0)
set_target_properties(client_puppet client_bench PROPERTIES
  EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
