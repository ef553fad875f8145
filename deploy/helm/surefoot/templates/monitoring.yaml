{{- $labels := merge (dict) .Values.monitoring.labels (include "surefoot.labels" . | fromYaml) -}}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "surefoot.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name # The alerts expect the job `surefoot`.
  selector:
    matchLabels:
      {{- include "surefoot.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - {port: metrics, interval: 15s}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "surefoot.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Values.monitoring.alerts | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "surefoot.name" . }}-dashboard
  labels:
    {{- include "surefoot.labels" . | nindent 4 }}
    grafana_dashboard: "1" # What Grafana's sidecar looks for.
data:
  surefoot.json: {{ quote .Values.monitoring.dashboard }}
{{- end }}
