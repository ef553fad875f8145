surefoot_library(surefoot_explanations
  SOURCES
    blockage.cc explained_plan.cc formula_text.cc obstacle.cc plan_options.cc remedies.cc
    role_analysis.cc sentences.cc services.cc unknowns.cc
  PUBLIC surefoot_roles surefoot_search)
