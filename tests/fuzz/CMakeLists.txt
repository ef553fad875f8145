# NAME_fuzzer.cc, with any further sources. Only the `fuzz` preset links it; elsewhere it is a
# library that nothing builds, so that clang-tidy still sees it.
function(surefoot_fuzzer name)
  if(SUREFOOT_FUZZ)
    surefoot_program(${name}_fuzzer ${ARGN} SOURCES ${name}_fuzzer.cc)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    surefoot_library(${name}_fuzzer ${ARGN} SOURCES ${name}_fuzzer.cc)
    set_target_properties(${name}_fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

surefoot_fuzzer(expression PRIVATE surefoot_formats)
surefoot_fuzzer(pddl PRIVATE surefoot_formats surefoot_compile)
surefoot_fuzzer(role PRIVATE surefoot_formats surefoot_compile)
surefoot_fuzzer(run SOURCES ../runs/random_run.cc PRIVATE surefoot_runs)
