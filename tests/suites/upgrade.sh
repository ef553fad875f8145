# shellcheck shell=bash
# `./dev test upgrade [--quick]`: today's server on the stores that each release wrote, and under
# each release's Python library. --quick takes only the SQLite stores.
# `./dev test upgrade --record BUILD_FOLDER COMMIT` adds the stores of a release, from its build.
source tests/clients/prepare.sh
# shellcheck source=tests/support/postgres.sh
source tests/support/postgres.sh

need_python
trap stop_postgres EXIT

# Runs the tests that the release has for its library.
test_released_library() {
  local commit=$1 checkout=$PWD/build/releases/$1
  need_packages git
  git cat-file -e "$commit^{commit}" || fail "this needs the history back to commit $commit"
  mkdir -p "$checkout"
  git archive "$commit" | tar -x -C "$checkout"
  echo "dev: the Python library of $commit"
  CLIENT_TESTS_BUILD_DIR=$PWD/build PYTHONPATH=$checkout/client/python/src \
    /usr/bin/python3 -m pytest "$checkout/tests/clients" -q --tb=short -m 'python and not slow'
}

case ${1:-} in
  --record)
    start_postgres
    CLIENT_TESTS_BUILD_DIR=$2 PYTHONPATH=$PYTHONPATH:tests/clients \
      /usr/bin/python3 tests/upgrade/record.py "$3"
    ;;
  --quick)
    build surefootd
    /usr/bin/python3 -m pytest tests/upgrade -q --tb=short -k 'sqlite and not postgres'
    ;;
  *)
    build surefootd
    start_postgres
    /usr/bin/python3 -m pytest tests/upgrade -q --tb=short
    for release in tests/upgrade/stores/*; do test_released_library "${release##*/}"; done
    ;;
esac
