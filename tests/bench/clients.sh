# shellcheck shell=bash
# `./dev bench clients [LANGUAGE…]`: each library's CPU for a step, beside bare stubs'.
source tests/clients/prepare.sh

(($#)) || set -- cpp python typescript
need_python
[[ $* != *typescript* ]] || need_typescript
build surefootd client_bench
/usr/bin/python3 tests/clients/bench.py "$@"
