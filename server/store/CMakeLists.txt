find_package(SQLite3 REQUIRED)
find_package(PostgreSQL 14 REQUIRED)  # The first libpq with pipeline mode.
find_package(Threads REQUIRED)

surefoot_library(surefoot_store
  SOURCES backup.cc copy.cc discard_table.cc doubt_table.cc instance_table.cc instance_writes.cc
          lease_table.cc memory_table.cc open.cc probe.cc role_check_table.cc role_table.cc
          run_list.cc run_table.cc
          schema.cc sqlite.cc sqlite_checkpoints.cc status_table.cc store.cc value_table.cc
          postgres.cc postgres_link.cc postgres_pipeline.cc postgres_session.cc
  PUBLIC surefoot_server_base surefoot_runs absl::function_ref
  PRIVATE SQLite::SQLite3 PostgreSQL::PostgreSQL Threads::Threads
          absl::cleanup absl::flat_hash_map absl::inlined_vector)
