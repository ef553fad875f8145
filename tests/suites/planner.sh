# shellcheck shell=bash
# ./dev test planner [SEEDS [FIRST_SEED]]: the planner against exhaustive search, on many more roles.

build search_test algorithms_test
seeds=${1:-60000}
export SUREFOOT_FIRST_SEED=${2:-1000000}
SUREFOOT_SEEDS=$seeds build/tests/bin/search_test --gtest_filter='DifferentialTest.Every*'
SUREFOOT_SEEDS=$seeds build/tests/bin/algorithms_test --gtest_filter='AlgorithmsTest.*'
export SUREFOOT_SEEDS=$((seeds / 10 + 1))
build/tests/bin/search_test --gtest_filter='EquivalenceTest.*:DifferentialTest.AGoal*'
build/tests/bin/algorithms_test --gtest_filter='PortfolioTest.*'
