{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "surefoot.name" . }}
  labels: {{- include "surefoot.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "surefoot.selector" . | nindent 6 }}
{{- end }}
