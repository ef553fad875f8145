image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  tag: "" # The chart's appVersion by default.
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs `postgres`.
replicas: 1

# Required: one of the two. Tokens are `SCOPE TOKEN`, a line each.
tokens:
  existingSecret: "" # With the key `tokens`.
  value: ""

# With either of these the store is PostgreSQL.
postgres:
  existingSecret: "" # With the key `url`.
  url: ""

# Otherwise it is a SQLite file on this volume, which `helm uninstall` leaves in place.
sqlite:
  size: 10Gi
  storageClass: "" # It must be a block device: SQLite is not safe on NFS.
  existingClaim: ""

tls:
  existingSecret: "" # With `tls.crt` and `tls.key`.
  requireClientCertificates: false # Those signed by the secret's `ca.crt`.

# How long bodies that are out get to finish when a pod stops.
shutdownGraceSeconds: 25

# Other flags of surefootd, as in `{retention: 72h, max-runs: 50000}`.
settings: {}

service:
  type: ClusterIP
  port: 50051

monitoring:
  serviceMonitor: false # Needs the Prometheus Operator, as `alerts` does.
  labels: {} # By which your Prometheus selects monitors and rules.
  alerts: "" # --set-file monitoring.alerts=deploy/prometheus/alerts.yaml
  dashboard: "" # --set-file monitoring.dashboard=deploy/grafana/dashboard.json

# Each search thread may take `search-memory`, 512 MiB by default. Before you set a memory limit,
# set `search-threads`, whose default follows the node's cores.
resources:
  requests: {cpu: 250m, memory: 256Mi}

podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
nodeSelector: {}
tolerations: []
affinity: {}

# More variables, as a container takes them, such as PGPASSWORD from an operator's Secret.
extraEnv: []
extraEnvFrom: []

# For what the settings name, such as PostgreSQL's CA certificate.
extraVolumes: []
extraVolumeMounts: []
