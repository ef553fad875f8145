# shellcheck shell=bash disable=SC2016 # The dollars are jq's.
# What the Helm chart renders, and what it refuses.

chart=deploy/helm/surefoot
least_values=(--set image.repository=surefoot --set 'tokens.value=admin 0123456789abcdef')
most_values=(--set 'image.repository=surefoot,tokens.existingSecret=keys,replicas=3'
  --set 'postgres.existingSecret=database,tls.existingSecret=tls,tls.requireClientCertificates=true'
  --set 'monitoring.serviceMonitor=true,monitoring.labels.release=watch,shutdownGraceSeconds=60'
  --set-file monitoring.alerts=deploy/prometheus/alerts.yaml
  --set-file monitoring.dashboard=deploy/grafana/dashboard.json)

# ask_chart FILTER FLAG…: runs a jq filter on the objects by kind, with `pod` and `server` defined.
ask_chart() {
  helm template one "$chart" "${@:2}" | yq --slurp --raw-output "
    def pod: .Deployment[0].spec.template.spec;
    def server: pod.containers[0];
    map(values) | group_by(.kind) | map({(.[0].kind): .}) | add | $1"
}

# expect_chart WHAT CONDITION FLAG…
expect_chart() {
  expect "$1" '^true$' ask_chart "${@:2}"
}

check_chart_objects() {
  expect_chart "SQLite gets one pod at a time, on a volume that is kept" '
    .Deployment[0].spec.strategy.type == "Recreate"
    and pod.volumes[0].persistentVolumeClaim.claimName == .PersistentVolumeClaim[0].metadata.name
    and .PersistentVolumeClaim[0].metadata.annotations["helm.sh/resource-policy"] == "keep"' \
    "${least_values[@]}"
  expect_chart "the tokens come from the chart's secret" '
    .Secret[0] as $secret | server.env[0].valueFrom.secretKeyRef
    | .name == $secret.metadata.name and ($secret.data[.key] | @base64d) == "admin 0123456789abcdef"' \
    "${least_values[@]}"
  expect_chart "the probes ask the HTTP port" '
    [server.readinessProbe, server.livenessProbe | .httpGet | .port + .path]
    == ["metrics/readyz", "metrics/livez"]' "${most_values[@]}"
  expect_chart "extra variables reach the server" '
    server.env[-1] == {name: "PGSSLMODE", value: "require"} and server.envFrom[0].secretRef.name == "more"' \
    "${least_values[@]}" --set 'extraEnv[0].name=PGSSLMODE,extraEnv[0].value=require' \
    --set 'extraEnvFrom[0].secretRef.name=more'
  expect_chart "replicas use the secrets named, and no volume" '
    [server.env[].valueFrom.secretKeyRef.name] == ["keys", "database"]
    and .Secret == null and .PersistentVolumeClaim == null and .PodDisruptionBudget != null' \
    "${most_values[@]}"
  expect_chart "a pod is given longer to stop than its bodies are" '
    pod.terminationGracePeriodSeconds > 65 and server.args[0] == "--shutdown-grace=60s"' \
    "${most_values[@]}"
  expect_chart "with TLS, clients need certificates" '
    any(server.args[]; . == "--tls-client-ca=/tls/ca.crt")' "${most_values[@]}"
  expect_chart "the ServiceMonitor selects the one service that has its port" '
    .ServiceMonitor[0].spec as $monitor
    | [.Service[] | select(.metadata.labels | contains($monitor.selector.matchLabels))
       | [.spec.ports[].name, .metadata.labels[$monitor.jobLabel]]]
      == [[$monitor.endpoints[0].port, "surefoot"]]' "${most_values[@]}"
  expect_chart "the alerts and the dashboard arrive whole" "
    .PrometheusRule[0].spec == $(yq --compact-output . deploy/prometheus/alerts.yaml)
    and (.ConfigMap[0].data[] | fromjson.uid) == \"surefoot\"" "${most_values[@]}"
}

check_chart_refusals() {
  local render=(helm template one "$chart" "${least_values[@]}")
  expect_refusal "SQLite with two replicas is refused" "one replica only" "${render[@]}" --set replicas=2
  expect_refusal "so is a store among the settings" "leave it out" "${render[@]}" --set settings.store=a.db
  expect_refusal "so is having no token" "set one of tokens" "${render[@]}" --set tokens.value=
  expect_refusal "so is a misspelt value" "replicaCount" "${render[@]}" --set replicaCount=2
  expect_refusal "so are client certificates without TLS" "needs tls.existingSecret" \
    "${render[@]}" --set tls.requireClientCertificates=true
}

check_chart() {
  local flags
  expect "helm lint, with few values" " 0 chart.s. failed" helm lint --strict "$chart" "${least_values[@]}"
  expect "helm lint, with many" " 0 chart.s. failed" helm lint --strict "$chart" "${most_values[@]}"
  check_chart_objects
  check_chart_refusals
  expect "the chart has the server's version" "^surefootd $(yq -r .appVersion "$chart/Chart.yaml")$" \
    build/bin/surefootd --version
  mapfile -t flags < <(ask_chart 'server.args[]' "${least_values[@]}" \
    --values <(echo 'settings: {retention: 72h, max-runs: 1000000}'))
  expect "settings become flags" "=1000000 --retention=72h" echo "${flags[*]}"
  start_server build/bin/surefootd "${flags[@]}"
  expect "the server takes the chart's flags" SERVING build/bin/surefoot health
}
