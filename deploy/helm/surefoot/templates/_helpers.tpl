{{- define "surefoot.name" -}}
{{- $name := contains "surefoot" .Release.Name | ternary .Release.Name (print .Release.Name "-surefoot") -}}
{{- $name | trunc 54 | trimSuffix "-" -}}
{{- end -}}

{{- define "surefoot.selector" -}}
app.kubernetes.io/name: surefoot
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "surefoot.labels" -}}
{{ include "surefoot.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* Not empty if the store is SQLite. */}}
{{- define "surefoot.sqlite" -}}
{{- if not (or .Values.postgres.existingSecret .Values.postgres.url) }}true{{ end -}}
{{- end -}}

{{/* Refuses values that would lose data, or leave a protection off. */}}
{{- define "surefoot.check" -}}
{{- if and (include "surefoot.sqlite" .) (gt (int .Values.replicas) 1) -}}
{{- fail "SQLite serves one replica only: set postgres.existingSecret or postgres.url, or replicas=1" -}}
{{- end -}}
{{- if eq (empty .Values.tokens.existingSecret) (empty .Values.tokens.value) -}}
{{- fail "set one of tokens.existingSecret and tokens.value, as with --set tokens.value=\"admin $(openssl rand -hex 32)\"" -}}
{{- end -}}
{{- if and .Values.postgres.existingSecret .Values.postgres.url -}}
{{- fail "set only one of postgres.existingSecret and postgres.url" -}}
{{- end -}}
{{- if and .Values.tls.requireClientCertificates (not .Values.tls.existingSecret) -}}
{{- fail "tls.requireClientCertificates needs tls.existingSecret" -}}
{{- end -}}
{{- range $flag := list "store" "listen" "metrics-listen" "shutdown-grace" "tls-cert" "tls-key" "tls-client-ca" -}}
{{- if hasKey $.Values.settings $flag -}}
{{- fail (printf "the chart sets %s from its other values, so leave it out of settings" $flag) -}}
{{- end -}}
{{- end -}}
{{- end -}}
