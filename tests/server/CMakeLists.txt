# The server without gRPC, which is what ThreadSanitizer can judge.
surefoot_test(driver_test
  SOURCES fake_rpc.cc rig.cc test_store.cc transcript_test.cc maintain_pacer_test.cc
          failure_test.cc instance_service_test.cc limits_test.cc race_test.cc replicas_test.cc
          removal_test.cc cache_test.cc large_use_test.cc role_change_test.cc role_service_test.cc
          goals_test.cc wake_batch_test.cc work_agent.cc work_stream_test.cc workers_test.cc
  PRIVATE surefoot_services surefoot_test_support)

surefoot_test(store_test
  SOURCES schema_test.cc sqlite_checkpoints_test.cc store_test.cc test_store.cc
  PRIVATE surefoot_store surefoot_test_support)
