set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

find_package(SQLite3 REQUIRED)
find_package(PostgreSQL REQUIRED)
add_library(planted_faults MODULE)
surefoot_configure(planted_faults
  SOURCES planted_faults.cc
  PRIVATE SQLite::SQLite3 PostgreSQL::PostgreSQL ${CMAKE_DL_LIBS})

# The part that the simulation shares.
surefoot_library(surefoot_audit
  SOURCES audit.cc ledger.cc office.cc shopkeeper.cc
  PUBLIC surefoot_proto absl::strings absl::time)

surefoot_library(surefoot_crash
  SOURCES agent.cc campaign.cc link.cc outsider.cc
  PUBLIC surefoot_audit surefoot_stubs surefoot_test_support absl::time)
target_compile_definitions(surefoot_crash PRIVATE
  SUREFOOT_CRASH_AGENT="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/crash_agent"
  SUREFOOT_PLANTED_FAULTS="$<TARGET_FILE:planted_faults>")

surefoot_program(crash_agent SOURCES agent_main.cc PRIVATE surefoot_crash)
surefoot_program(crash_suite SOURCES suite_main.cc PRIVATE surefoot_crash)
surefoot_program(crash_workers SOURCES workers_main.cc
  PRIVATE surefoot_audit surefoot_stubs surefoot_test_support)
add_dependencies(crash_workers surefootd)
surefoot_test(crash_test SOURCES audit_test.cc planted_test.cc PRIVATE surefoot_crash)
add_dependencies(crash_suite crash_agent planted_faults surefootd)
add_dependencies(crash_test crash_suite)

add_test(NAME crash_suite_short COMMAND crash_suite --kills 50)
add_test(NAME crash_workers_short COMMAND crash_workers 10)
set_tests_properties(crash_suite_short crash_workers_short PROPERTIES TIMEOUT 600)
