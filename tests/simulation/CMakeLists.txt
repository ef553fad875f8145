surefoot_test(simulation_test
  SOURCES agent.cc cluster.cc inspector.cc network.cc outsiders.cc replica.cc scheduler.cc
          simulated_store.cc simulation.cc simulation_test.cc workers_test.cc ../server/fake_rpc.cc
  PRIVATE surefoot_audit surefoot_services surefoot_test_support)
