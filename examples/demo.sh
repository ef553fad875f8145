# shellcheck shell=bash
# `./dev demo`: runs two C++ agents against a server of its own.

build surefootd surefoot example_soldier example_door

# The demo is the same whatever server the shell is set up for.
unset "${!SUREFOOT_@}"
scratch=$(mktemp -d)
touch "$scratch/log"
build/bin/surefootd --listen 127.0.0.1:0 --metrics-listen '' --store "$scratch/demo.db" 2>>"$scratch/log" &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server"; rm -rf "$scratch"' EXIT

address=
until [[ $address ]]; do
  kill -0 "$server" 2>/dev/null || fail "surefootd did not start: $(cat "$scratch/log")"
  sleep 0.05
  address=$(sed -n '/"msg":"listening"/s/.*"address":"\([^"]*\)".*/\1/p' "$scratch/log")
done
printf '\nsurefootd is listening on %s\n' "$address"

for example in soldier door; do
  printf '\nexamples/cpp/%s.cc thinks, with the role examples/%s.yaml:\n' "$example" "$example"
  (cd examples && SUREFOOT_SERVER=$address "../build/examples/example_$example")
done
