surefoot_library(surefoot_planning
  SOURCES
    attempt.cc finish_plan.cc goal_by_goal.cc goal_parts.cc keep_goals.cc
    order.cc planner.cc rank_goals.cc
  PUBLIC surefoot_search)
