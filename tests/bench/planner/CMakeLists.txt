surefoot_program(planner_bench
  SOURCES gpgoap.cc main.cc
  PRIVATE surefoot_search_test_support ${CMAKE_DL_LIBS})
