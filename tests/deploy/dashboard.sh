# shellcheck shell=bash disable=SC2154 # checks.sh sets scratch and metrics_address.
# A real Prometheus scrapes a server under load, and is asked all that the dashboard asks.

keep_busy() {
  local i
  for ((i = 0; i < 2000; ++i)); do
    build/bin/surefoot think tests/deploy/courier.bindings.yaml --instance "courier-$i" --max-replans 2
    build/bin/surefoot instance show nobody || true
    sleep 0.1
  done
}

start_prometheus() {
  cp deploy/prometheus/alerts.yaml "$scratch"
  sed "s/surefoot:9464/$metrics_address/; s/_interval: .*/_interval: 1s/" \
    deploy/prometheus/prometheus.yml >"$scratch/prometheus.yml"
  prometheus --config.file "$scratch/prometheus.yml" --storage.tsdb.path "$scratch/tsdb" \
    --web.listen-address 127.0.0.1:0 2>"$scratch/prometheus.log" &
  eventually grep 'msg="Listening on"' "$scratch/prometheus.log"
  prometheus_address=$(sed -n '/"Listening on"/s/.*address=\([^ ]*\).*/\1/p' "$scratch/prometheus.log")
}

# Succeeds if the query gives a number.
has_data() {
  curl --silent --show-error "http://$prometheus_address/api/v1/query" --data-urlencode "query=$1" |
    jq --exit-status 'any(.data.result[]; .value[1] | test("^[0-9]"))'
}

# With the variables as Grafana would fill them in. A variable's own query lists a label's values.
dashboard_queries() {
  jq -r '(.panels[].targets[]?.expr),
         (.templating.list[] | select(.type == "query").query
          | capture("label_values\\((?<series>.*), (?<name>\\w+)\\)") | "count by (\(.name)) (\(.series))")' \
    deploy/grafana/dashboard.json |
    sed "s/[$]job/surefoot/g; s/[$]instance/$metrics_address/g; s/[$]__rate_interval/1m/g"
}

# The metrics that a file names, without a histogram's suffixes.
metrics_named_in() {
  grep -ohE '\b(surefoot|grpc_server)_[a-z_]*[a-z]\b' "$@" | sed -E 's/_(bucket|sum|count)$//' | sort -u
}

check_dashboard() {
  local queries query
  start_server build/bin/surefootd
  HAND_OVER_STATUS=124 expect_refusal "a step is left in doubt" "doubt" \
    build/bin/surefoot think tests/deploy/courier.bindings.yaml --instance lost --max-replans 2
  keep_busy &>"$scratch/load.log" &
  start_prometheus

  queries=$(dashboard_queries)
  while read -r query; do eventually has_data "$query"; done <<<"$queries"
  echo "ok: all $(wc -l <<<"$queries") queries of the dashboard return data"
  eventually has_data 'surefoot_steps_in_doubt == 1 and surefoot_store_up == 1'
  expect_refusal "a query for no metric returns none" false has_data surefoot_nothing

  curl --silent --fail "http://$metrics_address/metrics" >"$scratch/metrics"
  promtool check metrics <"$scratch/metrics"
  echo "ok: promtool finds no fault in the metrics"
  metrics_named_in "$scratch/metrics" >"$scratch/served"
  expect "docs/metrics.md lists the metrics that are served" "" \
    diff "$scratch/served" <(metrics_named_in docs/metrics.md)
  expect_refusal "the alerts use only those" '^$' \
    grep -vxFf "$scratch/served" <(metrics_named_in deploy/prometheus/alerts.yaml)
}
