# Debian's Python packages belong to Debian's own Python, which may not be first on PATH.
# Without one these tests fail, and the programs can still be built.
find_program(SUREFOOT_PYTHON python3 HINTS /usr/bin)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(module IN LISTS modules)
  string(REGEX REPLACE "^test_(.*)\\.py$" "cli_\\1" name ${module})
  add_test(NAME ${name} COMMAND "${SUREFOOT_PYTHON}" -B -m unittest ${module}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "SUREFOOT_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" TIMEOUT 600)
endforeach()

add_test(NAME cases COMMAND surefoot test "${PROJECT_SOURCE_DIR}/tests/cases")
