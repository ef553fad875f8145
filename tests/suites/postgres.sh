# shellcheck shell=bash
# `./dev test postgres [KILLS]`: on a scratch PostgreSQL, runs the store's and the driver's tests,
# those that only PostgreSQL needs, and the crash suite with three replicas.

build store_test driver_test postgres_test crash_suite crash_workers

# shellcheck source=tests/support/postgres.sh
source tests/support/postgres.sh
trap stop_postgres EXIT
start_postgres

for program in store_test driver_test postgres_test; do
  echo "dev: $program on PostgreSQL"
  SUREFOOT_TEST_POSTGRES=$POSTGRES_URL timeout 600 "build/tests/bin/$program" --gtest_brief=1
done

echo "dev: the crash suite must catch replicas that do not fence each other out"
planted=$(build/tests/bin/crash_suite --store "$(new_postgres_database planted)" --replicas 3 \
  --kills 20 --plant no-fencing || true)
[[ $planted =~ lost=[1-9] ]] || fail "the crash suite missed a planted fault: $planted"

echo "dev: the crash suite, with three replicas"
build/tests/bin/crash_suite --store "$(new_postgres_database crash)" --replicas 3 \
  --kills "${1:-300}" --restart-database 'tests/support/postgres.sh restart_postgres'
echo "dev: workers on three replicas that are killed"
build/tests/bin/crash_workers 30 3 "$(new_postgres_database workers)"
