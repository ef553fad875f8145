surefoot_library(surefoot_planning
  SOURCES
    attempt.cc finish_plan.cc keep_goals.cc order.cc planner.cc rank_goals.cc upkeep.cc
  PUBLIC surefoot_search)
