{{- if or .Values.tokens.value .Values.postgres.url }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "surefoot.name" . }}
  labels: {{- include "surefoot.labels" . | nindent 4 }}
data:
  {{- with .Values.tokens.value }}
  tokens: {{ b64enc . | quote }}
  {{- end }}
  {{- with .Values.postgres.url }}
  url: {{ b64enc . | quote }}
  {{- end }}
{{- end }}
