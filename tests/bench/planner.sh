# shellcheck shell=bash
# ./dev bench planner [FOLDER [GPGOAP]]
# FOLDER holds roles of bools with one goal each. GPGOAP is that planner as a shared library.

build planner_bench
build/bin/planner_bench "$@"
