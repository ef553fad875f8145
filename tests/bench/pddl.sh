# shellcheck shell=bash
# ./dev bench pddl FOLDER [--fast-downward PATH] [--enhsp PATH] [--metric-ff PATH] [--val PATH]
# `./dev bench pddl --help` says more.

need_packages python3 time
build surefoot
python3 tests/bench/pddl.py --surefoot build/bin/surefoot "$@"
