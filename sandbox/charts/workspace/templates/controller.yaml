apiVersion: v1
kind: ServiceAccount
metadata:
  name: kaito-workspace-sa
  namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kaito-workspace
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: workspace
    app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      app.kubernetes.io/name: workspace
  template:
    metadata:
      labels:
        app.kubernetes.io/name: workspace
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: kaito-workspace-sa
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      containers:
        - name: workspace
          image: {{ .Values.image.repository }}:{{ default .Chart.AppVersion .Values.image.tag }}
          args:
            - --node-provisioner={{ .Values.nodeProvisioner }}
            {{- with .Values.defaultNodeImageFamily }}
            - --default-node-image-family={{ . }}
            {{- end }}
            {{- if eq .Values.nodeProvisioner "karpenter" }}
            - {{ toJson .Values.karpenterProviders.azure.nodeClasses | print "--karpenter-node-classes=" | quote }}
            {{- end }}
          env:
            - {name: CLUSTER_NAME, value: {{ quote .Values.clusterName }}}
            - {name: CLOUD_PROVIDER, value: {{ quote .Values.cloudProviderName }}}
            - {name: WEBHOOK_SERVICE, value: kaito-workspace-svc}
          resources: {{ toJson .Values.resources }}
