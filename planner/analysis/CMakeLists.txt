surefoot_library(surefoot_analysis
  SOURCES
    blockage.cc dependencies.cc detail_allowance.cc effect_findings.cc
    explained_plan.cc formula_text.cc levers.cc lint.cc near_calls.cc obstacle.cc
    plan_options.cc reachability.cc remedies.cc restatement.cc role_analysis.cc
    sentences.cc services.cc unknowns.cc
  PUBLIC surefoot_planning)
