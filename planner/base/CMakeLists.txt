surefoot_library(surefoot_base
  SOURCES
    big_vector.cc components.cc error.cc
  PUBLIC
    surefoot_proto absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::inlined_vector
    absl::statusor absl::strings absl::time
  PRIVATE absl::cord)
