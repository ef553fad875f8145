# shellcheck shell=bash
# `./dev test sanitize [asan|tsan]`: all the C++ tests under ASan and UBSan, and the run driver and
# the stores under TSan, which cannot see into the prebuilt gRPC. Nothing is suppressed.

# Reports go to files, so that one from a child process counts even if its test passes.
reports=$PWD/build/sanitizer-reports
# The crash suite preloads a library of its own in front of ASan's.
export ASAN_OPTIONS="log_path=$reports/asan:verify_asan_link_order=0"
export UBSAN_OPTIONS="log_path=$reports/ubsan:print_stacktrace=1"
export TSAN_OPTIONS="log_path=$reports/tsan:halt_on_error=1"

# build_sanitized PRESET TARGET…
build_sanitized() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build "build/$1" --parallel "$(nproc)" --target planted_bugs "${@:2}"
}

# expect_caught PRESET BUG WORDS: the sanitizer must stop the planted bug, and name the server's code.
expect_caught() {
  local report
  if report=$(env -u ASAN_OPTIONS -u UBSAN_OPTIONS -u TSAN_OPTIONS "build/$1/tests/bin/planted_bugs" "$2" 2>&1) ||
    [[ $report != *"$3"* || $report != *server/* ]]; then
    fail "$1 does not catch the planted $2: $report"
  fi
  echo "$1 catches the planted $2"
}

# run_sanitized PRESET [CTEST FLAG…]
run_sanitized() {
  local status=0
  rm -rf "$reports"
  mkdir -p "$reports"
  ctest --test-dir "build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}" || status=$?
  if compgen -G "$reports/*" >/dev/null; then
    cat "$reports"/*
    fail "$1 has findings, which are kept in $reports"
  fi
  ((status == 0)) || fail "tests fail under $1"
}

sanitize_asan() {
  build_sanitized asan all
  expect_caught asan use-after-free heap-use-after-free
  expect_caught asan overflow 'signed integer overflow'
  run_sanitized asan
}

sanitize_tsan() {
  build_sanitized tsan driver_test store_test
  expect_caught tsan race 'data race'
  run_sanitized tsan --tests-regex '^(driver|store)_test$'
  # shellcheck source=tests/support/postgres.sh
  source tests/support/postgres.sh
  trap stop_postgres EXIT
  start_postgres
  SUREFOOT_TEST_POSTGRES=$POSTGRES_URL run_sanitized tsan --tests-regex '^(driver|store)_test$'
}

need_toolchain
(($#)) || set -- asan tsan
for sanitizer in "$@"; do
  declare -F "sanitize_$sanitizer" >/dev/null || fail "choose asan or tsan"
  "sanitize_$sanitizer"
  echo "$sanitizer: clean"
done
