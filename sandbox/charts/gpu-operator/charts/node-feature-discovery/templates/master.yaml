apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-node-feature-discovery-master
  namespace: {{ .Release.Namespace }}
  labels: &labels
    app.kubernetes.io/name: node-feature-discovery
    role: master
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      tolerations: {{ toJson .Values.master.tolerations }}
      containers:
        - name: master
          image: stand-in.invalid/nfd/node-feature-discovery:{{ .Chart.AppVersion }}
          command: [nfd-master]
