# shellcheck shell=bash
# ./dev test simulation [SEEDS [FIRST_SEED]]: the server on a simulated clock, for many more seeds.

build simulation_test
SUREFOOT_SEEDS=${1:-1000} SUREFOOT_FIRST_SEED=${2:-1000} \
  build/tests/bin/simulation_test --gtest_brief=1 --gtest_filter='Simulation.Keeps*:Simulation.Workers*'
