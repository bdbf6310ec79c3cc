apiVersion: v1
kind: Secret
metadata:
  name: stormforge-agent
  namespace: {{ .Release.Namespace }}
stringData:
  {{- with .Values.authorization }}
  ISSUER: {{ quote .issuer }}
  CLIENT_ID: {{ required "authorization.clientID is required" .clientID | quote }}
  CLIENT_SECRET: {{ required "authorization.clientSecret is required" .clientSecret | quote }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stormforge-agent
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: stormforge-agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: stormforge-agent
    spec:
      containers:
        # Nothing is pulled, and nothing is reported.
        - name: agent
          image: stand-in.invalid/stormforge/agent:{{ .Chart.AppVersion }}
          env:
            - {name: ADDRESS, value: {{ quote .Values.stormforge.address }}}
            - {name: CLUSTER_NAME, value: {{ required "clusterName is required" .Values.clusterName | quote }}}
          envFrom:
            - secretRef: {name: stormforge-agent}
