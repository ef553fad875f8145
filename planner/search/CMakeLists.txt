surefoot_library(surefoot_search
  SOURCES
    model/build_model.cc model/calls.cc model/formula.cc model/guards.cc model/instantiator.cc
    model/linear.cc model/model.cc model/normal_form.cc model/postcondition.cc model/regain.cc
    model/role_index.cc
    task/compile_task.cc task/layout.cc task/relevance.cc task/rule_writer.cc task/task.cc
    task/value_index.cc task/word_task.cc
    heuristics/bounds.cc heuristics/landmark_count.cc heuristics/landmark_store.cc
    heuristics/lm_cut.cc heuristics/overdraft.cc heuristics/pace.cc heuristics/range.cc
    heuristics/relaxed_plan.cc
    algorithms/astar.cc algorithms/backward_chaining.cc algorithms/combine_steps.cc
    algorithms/greedy.cc algorithms/lookahead.cc algorithms/shorten.cc algorithms/solve.cc
    algorithms/state_pool.cc algorithms/stubborn_sets.cc algorithms/word_search.cc
    rules/attempt.cc rules/finish_plan.cc rules/keep_goals.cc rules/order.cc rules/rank_goals.cc
    rules/upkeep.cc
    big_vector.cc compiled_role.cc compiler.cc planner.cc
  PUBLIC surefoot_grounding)
