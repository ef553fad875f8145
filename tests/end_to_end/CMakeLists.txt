find_package(SQLite3 REQUIRED)

surefoot_test(end_to_end_test
  SOURCES access_test.cc backup_test.cc lifecycle_test.cc observability_test.cc request_size_test.cc
          stubs.cc transport_test.cc
  PRIVATE surefoot_stubs surefoot_health_stubs surefoot_reflection_proto surefoot_transport
          surefoot_test_support SQLite::SQLite3)
add_dependencies(end_to_end_test surefootd)
