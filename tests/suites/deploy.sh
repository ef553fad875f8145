# shellcheck shell=bash
# `./dev test deploy`: checks what is in deploy/ as far as that needs no Docker engine or cluster.

need_packages prometheus jq yq
need_conda deploy kubernetes-helm docker-compose
build surefootd surefoot

source tests/deploy/checks.sh
source tests/deploy/chart.sh
source tests/deploy/dashboard.sh

# Docker would make an empty folder of a file that is not there.
check_compose() {
  local compose=(docker-compose --file deploy/compose.yaml config --format json) mounted
  expect_refusal "Compose asks for a token" "openssl rand" "${compose[@]}"
  mounted=$(SUREFOOT_TOKEN=0123456789abcdef "${compose[@]}" |
    jq -r '.services[] | (.volumes[] | select(.type == "bind").source), (.build | values | .context + "/" + .dockerfile)')
  expect "the files that Compose names exist" Dockerfile xargs -d '\n' ls -d <<<"$mounted"
}

expect "promtool accepts the configuration" SUCCESS promtool check config deploy/prometheus/prometheus.yml
expect "the alerts fire when they should, and only then" SUCCESS promtool test rules tests/deploy/alerts_test.yaml
check_compose
check_chart
check_dashboard
