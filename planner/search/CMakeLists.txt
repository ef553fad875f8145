surefoot_library(surefoot_search
  SOURCES
    algorithms/astar.cc algorithms/backward_chaining.cc algorithms/combine_steps.cc
    algorithms/greedy.cc algorithms/lookahead.cc algorithms/shorten.cc algorithms/solve.cc
    algorithms/state_pool.cc algorithms/stubborn_sets.cc algorithms/word_search.cc
    heuristics/bounds.cc heuristics/landmark_count.cc heuristics/landmark_store.cc
    heuristics/lm_cut.cc heuristics/overdraft.cc heuristics/pace.cc heuristics/range.cc
    heuristics/relaxed_plan.cc
  PUBLIC surefoot_compile)
