apiVersion: v1
kind: Service
metadata:
  name: {{ include "surefoot.name" . }}
  labels: {{- include "surefoot.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "surefoot.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.service.port }}
      targetPort: grpc
---
# Metrics need no token, so they have a service that never leaves the cluster.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "surefoot.name" . }}-metrics
  labels:
    {{- include "surefoot.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "surefoot.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
