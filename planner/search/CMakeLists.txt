surefoot_library(surefoot_search
  SOURCES
    improve.cc portfolio.cc proof_forecast.cc solver.cc
    algorithms/astar.cc algorithms/backward_chaining.cc algorithms/greedy.cc algorithms/lookahead.cc
    algorithms/state_pool.cc algorithms/stubborn_sets.cc algorithms/word_search.cc
    heuristics/bounds.cc heuristics/landmark_count.cc heuristics/landmark_store.cc
    heuristics/lm_cut.cc heuristics/overdraft.cc heuristics/range.cc heuristics/relaxed_plan.cc
    heuristics/repetition_estimator.cc
    local/combine_steps.cc local/draft.cc local/editor.cc local/local_search.cc local/means.cc
    local/means_ends.cc local/needless_steps.cc local/penalties.cc local/prices.cc local/routes.cc
    local/shorten.cc local/beam.cc local/potential.cc local/bandit.cc local/mender.cc local/supplier.cc
  PUBLIC surefoot_compile)
