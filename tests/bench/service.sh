# shellcheck shell=bash
# ./dev bench service [--postgres REPLICAS] [--server PROGRAM] [--baseline PROGRAM]
#                     [--scene NAME] [PART…]
# The parts are ratios (the default), waiting, instances, variables, contention, heavy, rpcs,
# workers, parcels and soak. --server measures another build's surefootd, --baseline takes the ratios
# of a second one on SQLite in the same run, and --scene picks one scene of heavy or workers.

build service_bench
if [[ ${1:-} == --postgres ]]; then
  # shellcheck source=/dev/null
  source tests/support/postgres.sh
  trap stop_postgres EXIT
  start_postgres
  build/bin/service_bench --store "$POSTGRES_URL" --replicas "$2" "${@:3}"
else
  build/bin/service_bench "$@"
fi
