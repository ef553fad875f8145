# shellcheck shell=bash
# ./dev test planner [SEEDS [FIRST_SEED]]: the planner against exhaustive search, on many more roles.

build search_test
SUREFOOT_SEEDS=${1:-60000} SUREFOOT_FIRST_SEED=${2:-1000000} \
  build/tests/bin/search_test --gtest_filter='DifferentialTest.*:EquivalenceTest.*:AlgorithmsTest.*'
