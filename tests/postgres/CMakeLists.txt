# It needs a database, so only `./dev test postgres` builds and runs it.
surefoot_test_program(postgres_test
  SOURCES opening_test.cc outage_test.cc processes_test.cc transaction_test.cc
          ../end_to_end/stubs.cc ../server/test_store.cc
  PRIVATE surefoot_store surefoot_stubs surefoot_health_stubs surefoot_test_support absl::cleanup)
set_target_properties(postgres_test PROPERTIES EXCLUDE_FROM_ALL ON)
add_dependencies(postgres_test surefootd)
