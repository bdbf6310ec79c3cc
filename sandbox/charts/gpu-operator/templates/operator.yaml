apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-operator
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: gpu-operator
    app.kubernetes.io/component: gpu-operator
spec:
  replicas: 1
  selector:
    matchLabels:
      app: gpu-operator
  template:
    metadata:
      labels:
        app: gpu-operator
    spec:
      tolerations: {{ toJson .Values.operator.tolerations }}
      containers:
        - name: gpu-operator
          image: stand-in.invalid/nvidia/gpu-operator:{{ .Chart.AppVersion }}
