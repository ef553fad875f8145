#!/usr/bin/env bash
# try_image.sh IMAGE: runs it as a container engine would. For `./dev test image`, which gives it a
# network namespace of its own.
set -euo pipefail
# shellcheck source=tests/deploy/checks.sh
source tests/deploy/checks.sh
image=$1
ip link set lo up

# `buildah run` applies the image's user and environment, but not these.
setting() {
  buildah inspect --type image "$image" | jq -r ".Docker.config.$1"
}
mapfile -t entry_point < <(setting 'Entrypoint[]')
mapfile -t health_check < <(setting 'Healthcheck.Test[1:][]')
volume=$(setting 'Volumes | keys[0]')

token=$(openssl rand -hex 32)
client=$(buildah from --pull-never "$image")
install -D -m 0644 tests/deploy/courier.bindings.yaml "$(buildah mount "$client")/agent.yaml"
# A new volume starts as a copy of the image's folder.
cp -a "$(buildah mount "$client")$volume" "$scratch/volume"

in_client() {
  buildah run "$client" -- "$@"
}

with_token() {
  in_client env SUREFOOT_TOKEN="$token" "$@"
}

# Each time in a new container, so that only the volume carries over.
in_new_container() {
  local name
  name=$(buildah from --pull-never "$image")
  buildah config --volume "$volume-" "$name" # Or it would mount one of its own over ours.
  buildah run --volume "$scratch/volume:$volume" --env SUREFOOT_TOKENS="admin $token" \
    "$name" -- "${entry_point[@]}" "$@"
}

start_container() {
  in_new_container 2>"$scratch/log" &
  container=$!
  eventually in_client "${health_check[@]}"
  echo "ok: the health check passes"
}

stop_container() {
  kill -TERM "$(ss -Hltnp 'sport = 50051' | sed 's/.*pid=\([0-9]*\).*/\1/')"
  wait "$container" || failed "SIGTERM gave status $?: $(<"$scratch/log")"
  expect "it stops cleanly on SIGTERM" '"msg":"stopped"' cat "$scratch/log"
}

expect "it does not run as root" '^10001$' in_client id -u
packages=$(in_client dpkg --get-selections)
expect_refusal "it has no compiler or headers" '^$' grep -E '^(g\+\+|cmake|\S*-dev)[:[:space:]]' <<<"$packages"
expect_refusal "without a token it does not start, and says how to give one" SUREFOOT_TOKENS= \
  in_client timeout 60 "${entry_point[@]}"
expect_refusal "the health check fails with no server" 50051 in_client "${health_check[@]}"

start_container
expect_refusal "an agent without the token is refused" "needs a token" in_client surefoot think /agent.yaml
expect "one with the token thinks" handOver with_token surefoot think /agent.yaml --max-replans 1
expect "a scrape shows its step" 'action="handOver",role="Courier",status="executed"} 1' \
  curl --silent --fail http://127.0.0.1:9464/metrics
expect "both ports are open to other machines" '^2$' grep -cE '(\*|0\.0\.0\.0):(50051|9464) ' <(ss -Hltn)
stop_container

start_container
expect "the state outlives the container" 'delivered.*true' with_token surefoot instance show Courier
in_new_container backup - >"$scratch/backup.db"
with_token surefoot instance delete Courier
expect_refusal "a restore is refused while the server runs" "another surefootd" \
  in_new_container restore --replace - <"$scratch/backup.db"
stop_container

expect "a backup restores" Copied in_new_container restore --replace - <"$scratch/backup.db"
start_container
expect "and has the state" 'delivered.*true' with_token surefoot instance show Courier
stop_container
echo "the image takes $(du -sm "$(buildah mount "$client")" | cut -f 1) MiB unpacked"
