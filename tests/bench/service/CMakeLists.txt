find_package(SQLite3 REQUIRED)

surefoot_program(service_bench
  SOURCES bare_server.cc capacity.cc load.cc main.cc other_rpcs.cc parcels.cc ratios.cc soak.cc
          target.cc workers.cc
          heavy/bystander.cc heavy/client.cc heavy/heavy.cc heavy/objects.cc heavy/planning.cc
          heavy/requests.cc heavy/trial.cc heavy/upkeep.cc heavy/watchers.cc
  PRIVATE Surefoot::client surefoot_stubs surefoot_health_stubs surefoot_test_support SQLite::SQLite3 absl::str_format absl::synchronization absl::time)
# The floor gets the same allocator as the server.
if(TARGET surefoot_allocator)
  target_link_libraries(service_bench PRIVATE surefoot_allocator)
endif()
set_target_properties(service_bench PROPERTIES EXCLUDE_FROM_ALL ON)
add_dependencies(service_bench surefootd)
