find_package(SQLite3 REQUIRED)

surefoot_library(surefoot_store
  SOURCES instance_table.cc instance_writes.cc lease_table.cc open.cc role_table.cc
          run_table.cc schema.cc sqlite.cc
  PUBLIC surefoot_runs absl::function_ref
  PRIVATE SQLite::SQLite3 absl::flat_hash_map)
