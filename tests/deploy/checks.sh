# shellcheck shell=bash
# What the deploy, package and image suites share. Sourcing it makes the folder $scratch. At exit
# that is deleted, and the shell's background jobs are ended.

unset "${!SUREFOOT_@}"
export no_proxy=127.0.0.1
scratch=$(mktemp -d)

clean_up() {
  local job
  for job in $(jobs -pr); do kill "$job" || true; done
  wait
  rm -rf --one-file-system "$scratch"
}
trap clean_up EXIT

failed() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect WHAT PATTERN COMMAND…: the command succeeds, and its output has the extended pattern.
expect() {
  local output
  output=$("${@:3}" 2>&1) || failed "$1: status $?: $output"
  grep -qE -- "$2" <<<"$output" || failed "$1: $output"
  echo "ok: $1"
}

# expect_refusal WHAT PATTERN COMMAND…: the same, for a command that fails.
expect_refusal() {
  local output
  ! output=$("${@:3}" 2>&1) || failed "$1: it succeeded: $output"
  grep -qE -- "$2" <<<"$output" || failed "$1: $output"
  echo "ok: $1"
}

# Repeats a command until it succeeds, for about two minutes at most.
eventually() {
  local deadline=$((SECONDS + 120)) output
  until output=$("$@" 2>&1); do
    ((SECONDS < deadline)) || failed "$*: $output"
    sleep 0.2
  done
}

# start_server PROGRAM [FLAG…]: on free ports. Sets SUREFOOT_SERVER and metrics_address.
start_server() {
  local log
  log=$(mktemp -p "$scratch")
  "$@" --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --store "$log.db" 2>"$log" &
  eventually grep -qE '"msg":"listening"|--help|cannot start' "$log"
  grep -q '"msg":"listening"' "$log" || failed "$*: $(<"$log")"
  SUREFOOT_SERVER=$(jq -r 'select(.msg == "listening").address' "$log")
  metrics_address=$(jq -r 'select(.msg == "listening").metrics_address' "$log")
  export SUREFOOT_SERVER metrics_address
}
