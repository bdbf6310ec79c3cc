apiVersion: v1
kind: Secret
metadata:
  name: app
stringData:
  greeting: {{ quote .Values.greeting }}
  size: {{ quote .Values.size }}
  password: {{ quote .Values.password }}
