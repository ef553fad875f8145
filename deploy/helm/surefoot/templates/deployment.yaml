{{- include "surefoot.check" . -}}
{{- $name := include "surefoot.name" . -}}
{{- $sqlite := include "surefoot.sqlite" . -}}
{{- $tls := .Values.tls.existingSecret -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "surefoot.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "surefoot.selector" . | nindent 6 }}
  strategy:
    {{- if $sqlite }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  template:
    metadata:
      labels: {{- include "surefoot.labels" . | nindent 8 }}
      annotations:
        # Secrets are read at the start, so new ones must replace the pods.
        checksum/secret: {{ print .Values.tokens.value .Values.postgres.url | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      # The pause before SIGTERM, the grace, and time to store how the runs ended.
      terminationGracePeriodSeconds: {{ add 5 .Values.shutdownGraceSeconds 10 }}
      automountServiceAccountToken: false
      enableServiceLinks: false # They would be SUREFOOT_* variables.
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "surefoot.selector" . | nindent 14 }}
      containers:
        - name: surefootd
          image: "{{ required "set image.repository to where you pushed the image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          # Flags, because surefootd refuses a misspelt one and cannot know of a misspelt variable.
          args:
            - --shutdown-grace={{ int .Values.shutdownGraceSeconds }}s
            {{- if $tls }}
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- end }}
            {{- if .Values.tls.requireClientCertificates }}
            - --tls-client-ca=/tls/ca.crt
            {{- end }}
            {{- range $flag, $value := .Values.settings }}
            - {{ printf "--%s=%v" $flag (kindIs "string" $value | ternary $value (int64 $value)) | quote }}
            {{- end }}
          env:
            - name: SUREFOOT_TOKENS
              valueFrom:
                secretKeyRef: {name: {{ .Values.tokens.existingSecret | default $name | quote }}, key: tokens}
            {{- if not $sqlite }}
            - name: SUREFOOT_STORE
              valueFrom:
                secretKeyRef: {name: {{ .Values.postgres.existingSecret | default $name | quote }}, key: url}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          envFrom: {{ toJson .Values.extraEnvFrom }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # A migration may take ten minutes.
          startupProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 2
            failureThreshold: 330
          readinessProbe:
            httpGet: {port: metrics, path: /readyz}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 2
          # Not /readyz: a restart would only end the runs of a server that is waiting
          # for its store.
          livenessProbe:
            httpGet: {port: metrics, path: /livez}
            periodSeconds: 20
            timeoutSeconds: 10
          lifecycle:
            # New calls keep coming until every node has heard that the pod is going.
            preStop:
              exec: {command: [sleep, "5"]}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- if $tls }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: data
          {{- if $sqlite }}
          persistentVolumeClaim: {claimName: {{ .Values.sqlite.existingClaim | default $name | quote }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- if $tls }}
        - name: tls
          secret: {secretName: {{ quote $tls }}}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
