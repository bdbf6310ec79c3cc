apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}-node-feature-discovery-worker
  namespace: {{ .Release.Namespace }}
  labels: &labels
    app.kubernetes.io/name: node-feature-discovery
    role: worker
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      tolerations: {{ toJson .Values.worker.tolerations }}
      {{- with .Values.worker.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      containers:
        - name: worker
          image: stand-in.invalid/nfd/node-feature-discovery:{{ .Chart.AppVersion }}
          command: [nfd-worker]
