{{- if .Values.nvidiaDevicePlugin.enabled }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvidia-device-plugin-daemonset
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nvidia-device-plugin
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nvidia-device-plugin
    spec:
      tolerations:
        - {key: CriticalAddonsOnly, operator: Exists}
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        - {key: sku, value: gpu, effect: NoSchedule}
      containers:
        - name: device-plugin
          image: stand-in.invalid/nvidia/k8s-device-plugin:{{ .Chart.AppVersion }}
{{- end }}
