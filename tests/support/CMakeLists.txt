surefoot_library(surefoot_test_support
  SOURCES certificates.cc process.cc scratch_folder.cc surefootd.cc
  PRIVATE absl::strings)
target_compile_definitions(surefoot_test_support PRIVATE SUREFOOT_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
