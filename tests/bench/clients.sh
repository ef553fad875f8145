# shellcheck shell=bash
# `./dev bench clients [LANGUAGE…]`: each library's CPU for a step, beside bare stubs'.
# `./dev bench clients idle [SECONDS]`: what a thousand idle agents add to the store and the log.
# `./dev bench clients stopping`: how soon an interruptible body gives way to a critical goal.
source tests/clients/prepare.sh

need_python
if [[ ${1:-} == idle ]]; then
  build surefootd
  /usr/bin/python3 tests/clients/idle.py "${@:2}"
  return
fi
if [[ ${1:-} == stopping ]]; then
  need_typescript
  build surefootd client_puppet
  /usr/bin/python3 tests/clients/stopping.py
  return
fi
(($#)) || set -- cpp python typescript
[[ $* != *typescript* ]] || need_typescript
build surefootd client_bench
/usr/bin/python3 tests/clients/bench.py "$@"
