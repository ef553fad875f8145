find_package(GTest CONFIG REQUIRED)

# A GoogleTest program. SUREFOOT_SOURCE_DIR and SUREFOOT_BIN_DIR tell it where the checkout and
# the built programs are.
function(surefoot_test_program target)
  surefoot_program(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE GTest::gmock_main)
  target_compile_definitions(${target} PRIVATE
    SUREFOOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    SUREFOOT_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  # Optimising test code costs more time than it saves.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
endfunction()

# One that `./dev test` runs.
function(surefoot_test target)
  surefoot_test_program(${target} ${ARGN})
  add_test(NAME ${target} COMMAND ${target} --gtest_brief=1)
  set_tests_properties(${target} PROPERTIES TIMEOUT 600)
endfunction()

add_subdirectory(support)
add_subdirectory(cli)
add_subdirectory(expressions)
add_subdirectory(roles)
add_subdirectory(formats)
add_subdirectory(grounding)
add_subdirectory(fuzz)
add_subdirectory(runs)
add_subdirectory(server)
add_subdirectory(end_to_end)
add_subdirectory(crash)
add_subdirectory(simulation)
add_subdirectory(search)
add_subdirectory(bench/service)
add_subdirectory(postgres)
add_subdirectory(clients)
add_subdirectory(bench/planner)
add_subdirectory(sanitize)
