# The kind is served, but nothing acts on it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ragengines.kaito.sh
spec:
  group: kaito.sh
  scope: Namespaced
  names: {kind: RAGEngine, plural: ragengines, singular: ragengine}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      app.kubernetes.io/name: ragengine
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ragengine
    spec:
      containers:
        - name: ragengine
          image: stand-in.invalid/kaito/ragengine:{{ .Chart.AppVersion }}
