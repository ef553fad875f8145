# shellcheck shell=bash
# ./dev bench planner [FOLDER [GPGOAP]]: generated roles in process, then the realistic roles.
# FOLDER holds roles of bools with one goal each. GPGOAP is that planner as a shared library.
# ./dev bench planner roles [ARG…]: only the realistic roles. `--help` says more.
# ./dev bench planner parcels [COUNT…]: a goal for each of so many objects.

need_packages python3
build planner_bench surefoot
if [[ ${1:-} == parcels ]]; then
  python3 tests/bench/planner/parcels.py build/bin/surefoot "${@:2}"
  return
fi
if [[ ${1:-} == roles ]]; then
  shift
else
  build/bin/planner_bench "$@"
  echo
  set --
fi
python3 tests/bench/planner/roles.py --surefoot build/bin/surefoot "$@"
