# The reference search is the slow part of these tests, so it is optimised like the product.
surefoot_library(surefoot_search_test_support
  SOURCES
    example.cc exhaustive.cc generated_roles.cc random_amounts.cc random_errand.cc random_role.cc
  PUBLIC surefoot_analysis surefoot_formats)

surefoot_test(search_test
  SOURCES
    analysis_test.cc anytime_test.cc decimals_test.cc derived_test.cc differential_test.cc equivalence_test.cc
    explanation_checker.cc explanations_test.cc limits_test.cc objects_test.cc rules_test.cc
  PRIVATE surefoot_search_test_support)

surefoot_test(planning_test
  SOURCES
    critical_test.cc differential_goals_test.cc explanation_checker.cc many_goals_test.cc
    memory_test.cc observing_test.cc undecided_test.cc
  PRIVATE surefoot_search_test_support)

# These use the searches' inline functions, whose unoptimised copies would slow the searches too.
surefoot_test(algorithms_test
  SOURCES algorithms_test.cc portfolio_test.cc
  PRIVATE surefoot_search_test_support)
target_compile_options(algorithms_test PRIVATE -O1)
