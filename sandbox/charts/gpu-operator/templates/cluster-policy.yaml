apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
spec:
  {{- pick .Values "cdi" "daemonsets" "devicePlugin" "driver" "toolkit" | toYaml | nindent 2 }}
