# The name is fixed, because it is the subject of the federated credential.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gpu-provisioner
  namespace: {{ .Release.Namespace }}
  annotations:
    azure.workload.identity/client-id: {{ quote .Values.workloadIdentity.clientId }}
    azure.workload.identity/tenant-id: {{ quote .Values.workloadIdentity.tenantId }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-provisioner
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: gpu-provisioner
    app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: gpu-provisioner
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gpu-provisioner
        azure.workload.identity/use: "true"
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: gpu-provisioner
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      containers:
        {{- with .Values.controller }}
        - name: controller
          image: {{ .image.repository }}:{{ default $.Chart.AppVersion .image.tag }}
          {{- with .env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          resources: {{ toJson .resources }}
        {{- end }}
