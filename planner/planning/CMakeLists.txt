surefoot_library(surefoot_planning
  SOURCES
    attempt.cc batches.cc critical_first.cc finish_plan.cc goal_by_goal.cc goal_by_goal_batches.cc
    goal_parts.cc hasten.cc keep_goals.cc order.cc outside_help.cc own_calls.cc plain_plan.cc
    planner.cc rank_goals.cc reformulation.cc using_up.cc
  PUBLIC surefoot_search)
# One batch, since each would compile the same headers again.
set_target_properties(surefoot_planning PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
