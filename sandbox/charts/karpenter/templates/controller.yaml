{{- $account := default .Release.Name .Values.serviceAccount.name }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  namespace: {{ .Release.Namespace }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: karpenter
    app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: karpenter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: karpenter
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ $account }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      # It must not run on a node that it could remove.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: karpenter.sh/nodepool, operator: DoesNotExist}]
      containers:
        - name: controller
          image: {{ .Values.controller.image.repository }}:{{ default .Chart.AppVersion .Values.controller.image.tag }}
          env:
            - {name: KARPENTER_SERVICE, value: {{ quote .Release.Name }}}
            - {name: LOG_LEVEL, value: {{ quote .Values.logLevel }}}
            - {name: FEATURE_GATES, value: "StaticCapacity={{ .Values.settings.featureGates.staticCapacity }}"}
            {{- with .Values.settings.clusterName }}
            - {name: CLUSTER_NAME, value: {{ quote . }}}
            {{- end }}
            {{- with .Values.settings.clusterEndpoint }}
            - {name: CLUSTER_ENDPOINT, value: {{ quote . }}}
            {{- end }}
            {{- with .Values.controller.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.controller.envFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          resources: {{ toJson .Values.controller.resources }}
