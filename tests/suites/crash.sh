# shellcheck shell=bash
# `./dev test crash [--kills N] [--seed N]`: shows that the suite catches planted faults, then
# kills a real server and its agents 1,000 times, and a server under workers 200 times.

build crash_suite crash_test crash_workers
build/tests/bin/crash_test --gtest_brief=1
build/tests/bin/crash_suite "$@"
build/tests/bin/crash_workers 200
